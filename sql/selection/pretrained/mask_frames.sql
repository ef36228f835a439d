-- Encode each verb's observed frames as masks. A second occurrence of the subject's label is a complement.
-- Inputs: $set_id; stored_counts, stored_frames, model_labels, label_logits, model_arguments
-- Outputs: frame_masks
create or replace temp table frame_masks as
with
frame_labels as (
    select frame_id, label_id, is_subject::bigint as subject_bit, (not is_subject or count(*) > 1)::bigint as is_complement
    from (select frame_id, unnest(labels_of(frame)) as label from stored_frames where set_id = $set_id)
    join model_labels using (label)
    group by frame_id, label_id, is_subject
),

labels as (
    select verb_id, label_id, label_bit, probability from model_arguments
    union all
    select verb_id, label_id, 0, label_probability(logit) from label_logits where not is_possible
)

select verb_id, frame_id, pair_count as count,
    coalesce(bit_or(coalesce(label_bit, 0) * is_complement | subject_bit), 0) as mask,
    coalesce(product(probability), 0) as label_probability
from stored_counts
left join frame_labels using (frame_id)
left join labels using (verb_id, label_id)
where set_id = $set_id and not negated
group by verb_id, frame_id, pair_count;
