-- Give each accepted frame its masks, and decide whether it is subjectless: under a quarter of its uses show a subject,
-- or under 15% of the verb's. The verb's share smooths that of a rare frame.
-- Inputs: lexicon_frames, frame_arguments, projected_uses
-- Outputs: temp table masked_frames
create or replace temp table masked_frames as
with
masks as (
    select frame_index, coalesce(bit_or(label_bit), 0) as label_mask, coalesce(bit_or(position_bit), 0) as position_mask,
        coalesce(bool_or(position_bit = 0), false) as has_subject
    from lexicon_frames left join frame_arguments using (frame_index)
    group by frame_index
),

frames as materialized (
    select verb_id, label_mask, sum(count) as known_count, sum(if(subject_index = 0, 0, count)) as subject_count
    from projected_uses
    where subject_index is not null
    group by all
),

verbs as (select verb_id, (sum(subject_count) + 3) / (sum(known_count) + 3) as verb_share from frames group by all)

select
    frame_index, verb_id, count, label_mask, position_mask,
    not has_subject and coalesce(
        verb_share < 0.15 or (coalesce(subject_count, 0) + 5 * verb_share) / (coalesce(known_count, 0) + 5) < 0.25, false
    ) as subjectless
from lexicon_frames
join masks using (frame_index)
left join verbs using (verb_id)
left join frames using (verb_id, label_mask);
