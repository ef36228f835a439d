-- Store the verdicts of a method that is not a hypothesis test. The cutoffs apply to the method's own counts.
-- Inputs: $run, $set_id, $statistic; method_verdicts, stored_counts, stored_verbs, cutoffs
-- Outputs: rows in stored_selections
insert into stored_selections by name
with
scores as not materialized (
    select verb, frame, count, score, accepted from method_verdicts where run = $run and coalesce(statistic, $statistic) = $statistic
),

frames as (select frame, round(sum(count), 6) as frame_count from scores group by frame),

verbs as (
    select verb, verb_count
    from (select distinct verb_id, verb_count from stored_counts where set_id = $set_id and not negated)
    join stored_verbs using (verb_id)
    where set_id = $set_id
),

verdicts as (
    select *, failed_cutoff(cutoffs, coalesce(verb_count, 0), frame_count, count) as cut
    from scores left join frames using (frame) left join verbs using (verb) join cutoffs on run = $run
)

select run, $statistic as statistic, cutoff_id, verb, frame, count, score,
    coalesce(accepted, false) and cut is null as accepted, cut
from verdicts;
