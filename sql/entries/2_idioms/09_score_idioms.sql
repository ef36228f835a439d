-- Accept the candidates whose score is positive.
-- The score is the log odds of a logistic model, which docs/entries.md describes.
-- Inputs: $set_id; fixed_candidates, candidate_uses, frame_labels, stored_counts
-- Outputs: temp table scored_idioms
create or replace temp table scored_idioms as
with
candidate_frames as (select candidate_id, frame_id, sum(weight) as count from candidate_uses group by all),

candidate_labels as (
    select candidate_id, label_id as other_id, sum(count) as own_count
    from candidate_frames join frame_labels using (frame_id)
    group by all
),

slot_frames as (
    select verb_id, label_id, frame_id, pair_count
    from stored_counts
    join (select distinct verb_id from fixed_candidates) using (verb_id)
    join frame_labels using (frame_id)
    semi join fixed_candidates using (verb_id, label_id)
    where set_id = $set_id and not negated
),

slot_labels as materialized (
    select verb_id, slot_frames.label_id, other.label_id as other_id, sum(pair_count) as slot_count
    from slot_frames join frame_labels as other using (frame_id)
    group by all
),

-- How much commoner some other label is with this head than with the slot's other heads.
shifts as (
    select candidate_id,
        max(own_count / count - (slot_count - own_count + 0.1) / (greatest(total_count - count, 0) + 1)) as frame_shift
    from candidate_labels
    join fixed_candidates using (candidate_id)
    join slot_labels using (verb_id, label_id, other_id)
    join (select verb_id, label_id, slot_count as total_count from slot_labels where label_id = other_id)
        using (verb_id, label_id)
    where other_id != label_id
    group by all
)

select candidate_id, verb_id, label_id, head_id, form, count, round(form_score + 1.7 * greatest(frame_shift, 0), 6) as score
from fixed_candidates left join shifts using (candidate_id)
where score >= 0;
