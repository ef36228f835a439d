-- Each round tests the frames of one length; a frame with no heir has survived. A sentinel row with a null `config_id`
-- advances to the next length, even after a round with no frames. One recursive query is planned only once.
-- Inputs: $heirs, $estimates_miscues; the inheritance_* tables, estimate_round_miscues, test_round, choose_heirs
-- Outputs: rows in stored_selections
insert into stored_selections by name
with recursive
rounds (size, config_id, verb_key, frame, count, cut, score, heir) as (
    select max(size) + 1, null::integer, null::integer, null::varchar, null::double, null::varchar, null::double, null::varchar
    from inheritance_observed
    union all (
        with
        this_round as materialized (select size - 1 as size from rounds where config_id is null and size > 0),

        -- Each frame's observed count plus its inherited counts.
        frame_totals as materialized (
            select config_id, verb_key, frame, round(sum(count), 6) as count
            from (
                select config_id, verb_key, frame, count from inheritance_observed join this_round using (size), inheritance_configs
                union all
                select config_id, verb_key, heir, count from rounds where heir is not null
            )
            group by all
        ),

        estimates as (from estimate_round_miscues('frame_totals') where $estimates_miscues),

        tested as materialized (from test_round('frame_totals', 'estimates'))

        select size, config_id, verb_key, frame, count, cut, score, heir from choose_heirs('tested', $heirs), this_round
        union all
        select size, null, null, null, null, null, null, null from this_round
    )
)

select
    run, statistic, cutoff_id, verb, frame, count, score, heir,
    heir is null and failed_cutoff(cutoff, n_x, null, null) is null as accepted,
    coalesce(failed_cutoff(cutoff, n_x, null, null), cut) as cut
from rounds join inheritance_configs using (config_id) join inheritance_verbs using (verb_key)
where not negated;
