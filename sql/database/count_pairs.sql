-- Count each verb and frame. Sums are rounded, so that fractional weights add up to whole numbers in any order.
-- Inputs: $set_id; summed_counts
-- Outputs: rows in stored_counts
insert into stored_counts
with
pairs as materialized (
    select verb_id, negated, frame_id, round_double(sum(count), 6) as pair_count, sum(sure_count) as sure_count
    from summed_counts
    group by verb_id, negated, frame_id
    having pair_count > 0
),

verbs as (select verb_id, negated, round_double(sum(pair_count), 6) as verb_count from pairs group by all),

frames as (select frame_id, round_double(sum(pair_count), 6) as frame_count from pairs group by all)

select $set_id, verb_id, negated, frame_id, pair_count, sure_count, verb_count, frame_count
from pairs join verbs using (verb_id, negated) join frames using (frame_id);
