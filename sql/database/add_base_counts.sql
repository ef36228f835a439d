-- Add the counts of the base set, less those of its outdated cues. Every weight is a multiple of 1 / $denominator, so
-- the rounding of the stored counts can be undone.
-- Inputs: $set_id, $denominator; stored_counts, stored_feature_counts, stored_cues, outdated_ranges
-- Outputs: rows in partial_counts
insert into partial_counts
with counts as (
    select verb_id, false as negated, frame_id, subject_id, aspect_id, count, 0 as sure_count
    from stored_feature_counts
    where set_id = $set_id
    union all
    select verb_id, negated, frame_id, null, null, if(negated, pair_count, 0), sure_count from stored_counts where set_id = $set_id
    union all
    select verb_id, negated, frame_id, subject_id, aspect_id, -weight, -(weight = 1)::integer
    from stored_cues join outdated_ranges using (set_id, document_id)
    where sentence between first_sentence and last_sentence
)

select $set_id, * replace (round_double(count * $denominator, 0) / $denominator as count) from counts;
