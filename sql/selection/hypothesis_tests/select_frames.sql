-- Test each pair that passes a cutoff once, however many cutoffs it passes. Compared cutoffs serve only the evaluation,
-- so they apply only to evaluated verbs.
-- Inputs: $run, $set_id; stored_counts, methods, cutoffs, miscue_rates, evaluated_verbs
-- Outputs: rows in stored_selections
insert into stored_selections by name
with
verbs as materialized (
    select verb_id, verb, verb in (select verb from evaluated_verbs where run = $run) as evaluated
    from stored_verbs
    where set_id = $set_id
),

passing as materialized (
    select verb_id, frame_id, pair_count, verb_count, frame_count, cutoff_id
    from stored_counts join cutoffs on failed_cutoff(cutoffs, verb_count, frame_count, pair_count) is null
    where set_id = $set_id and run = $run and not negated
        and pair_count >= (select min(pair_cutoff) from cutoffs where run = $run)  -- lets the scan skip rare pairs
),

frames as (select $run as run, frame_id, frame from stored_frames where set_id = $set_id),

pairs as (
    select verb, frame, pair_count, verb_count, frame_count, list(cutoff_id) as cutoff_ids
    from passing join verbs using (verb_id) join frames using (frame_id)
    where cutoff_id = 0 or evaluated
    group by all
),

scored as materialized (
    select statistic, critical, cutoff_ids, verb, frame, pair_count,
        test_score(
            method, pair_count, verb_count, frame_count - pair_count, total - verb_count,
            coalesce(estimated.miscue, methods.miscue)
        ) as score
    from pairs
    cross join (select total from stored_sets where set_id = $set_id)
    cross join methods
    left join frame_miscues('frames') as estimated using (run, miscue_by, frame)
    where run = $run and critical is not null
)

select
    $run as run, statistic, unnest(cutoff_ids) as cutoff_id, verb, frame,
    pair_count as count, score, score >= critical as accepted
from scored;
