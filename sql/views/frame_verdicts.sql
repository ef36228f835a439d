-- Every frame of every affirmative verb, and why it is in the lexicon or not. `count` is what the statistic was given,
-- and `observed` the raw count; they differ where counts pass from frame to frame.
create or replace view frame_verdicts as
with
-- Joins take half the time of grouping a union, and DuckDB pushes filters on their keys down to the scans.
pairs as (
    from (select run, verb, frame, k_x as observed, k_x + k_y as frame_count from contingency where not negated)
    full join (select run, verb, frame, count, score, accepted, cut, heir from selections where selected) using (run, verb, frame)
    full join (select run, verb, frame, accepted as decision from decisions) using (run, verb, frame)
    full join (
        select run, verb, frame, count as label_count, accepted as label_decision, heir as label_heir from stored_label_effects
    ) using (run, verb, frame)
),

verb_counts as (
    select run, verb, total
    from (select set_id, verb_id, round(sum(pair_count), 6) as total from stored_counts where not negated group by all)
    join stored_runs using (set_id)
    join stored_verbs using (set_id, verb_id)
),

counted_pairs as (select pairs.*, coalesce(total, 0) as verb_count from pairs left join verb_counts using (run, verb)),

settings as materialized (
    select run, frame_cutoff, pair_cutoff, verb_cutoff, statistic, threshold
    from cutoffs join methods using (run) left join thresholds using (run, statistic)
    where cutoff_id = 0 and selected
),

verdicts as (
    select
        counted_pairs.*,
        case when accepted is null then failed_cutoff(settings, verb_count, frame_count, observed) else cut end as cutoff_name,
        statistic, threshold
    from counted_pairs join settings using (run)
)

select
    run, verb, frame, coalesce(label_count, count, observed, 0) as count, coalesce(observed, 0) as observed, verb_count, score,
    coalesce(decision, label_decision, accepted, false) as accepted,
    case when coalesce(decision, label_decision) is null then 'statistic' else 'user' end as decided_by,
    case
        when coalesce(decision, label_decision) then 'accepted by the user'
        when not coalesce(decision, label_decision) then 'rejected by the user'
        when verdicts.accepted then 'accepted by ' || statistic
        when cutoff_name is not null then 'below ' || cutoff_name || ' cutoff'
        else 'rejected by ' || statistic
    end as reason,
    coalesce(label_heir, heir) as heir, threshold
from verdicts;
