-- Sum the uses by their frame, without the labels that the verb's entry lacks.
-- Inputs: $set_id; free_uses, stored_counts, frame_labels, verb_labels, subjects
-- Outputs: temp table projected_uses
create or replace temp table projected_uses as
with
labels as (
    select verb_id, label_id, label_bit, class_bit, if(class = 'subject', subject_index, null) as label_index
    from verb_labels join subjects using (label_id)
),

masks as (
    select verb_id, frame_id, bit_or(label_bit) as label_mask, bit_or(class_bit) as position_mask, min(label_index) as label_index
    from stored_counts join frame_labels using (frame_id) join labels using (verb_id, label_id)
    where set_id = $set_id and not negated
    group by all
),

uses as (
    select
        verb_id, coalesce(label_mask, 0) as label_mask, coalesce(position_mask, 0) as position_mask,
        coalesce(label_index, subject_index) as subject_index, round_double(sum(count), 6) as count
    from free_uses left join masks using (verb_id, frame_id)
    group by all
)

from uses where count > 0;
