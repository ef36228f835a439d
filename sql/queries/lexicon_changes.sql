-- The frames in the lexicon of run $run and not in that of $other, the commonest first, with their raw counts in both.
-- `in_gold` marks those that a gold lists, whole or as a part of a frame.
with
exclusive_frames as materialized (
    select run, verb, frame, count
    from stored_lexicon anti join (from stored_lexicon where run = $other) using (verb, frame)
    where run = $run
),

in_gold as (select distinct verb, frame, true as in_gold from gold_matches('exclusive_frames')),

observed as (
    select verb, frame, max(k_x) filter (run = $run) as run_count, max(k_x) filter (run = $other) as other_count
    from contingency semi join exclusive_frames using (verb, frame)
    where run in ($run, $other) and not negated
    group by all
)

select verb, frame, coalesce(run_count, 0) as run_count, coalesce(other_count, 0) as other_count, coalesce(in_gold, false) as in_gold
from exclusive_frames left join in_gold using (verb, frame) left join observed using (verb, frame)
order by count desc, verb, frame;
