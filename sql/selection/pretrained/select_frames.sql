-- Accept the candidates that reach $threshold. Each use of a verb counts for its longest accepted part.
-- Inputs: $threshold; candidate_scores, model_uses, model_frames, frame_masks, frame_names
-- Outputs: frame_scores
create or replace temp table frame_scores as
with
accepted_parts as materialized (
    select row_number() over (order by bit_count(part), score, part desc)::integer as preference, verb_id, part
    from candidate_scores
    where score >= $threshold
),

heirs as (
    select max(preference) as preference, min(count) as count
    from model_uses join accepted_parts using (verb_id)
    where part & ~mask = 0
    group by use_id
),

inherited as (
    select verb_id, part, count
    from (select preference, sum(count) as count from heirs group by all) join accepted_parts using (preference)
),

frame_ids as (
    select frame_key, plain.frame_id as plain_id, extended.frame_id as extended_id
    from model_frames join frame_names as plain using (frame) join frame_names as extended on extended.frame = frame_with_subject
),

candidates as (
    select verb_id, if(has_subject, extended_id, plain_id) as frame_id, score,
        if(score >= $threshold, coalesce(count, 0), exact_count) as count
    from candidate_scores join frame_ids using (frame_key) left join inherited using (verb_id, part)
)

-- An observed frame that is no candidate has an adjunct, or is too rare. An unobserved candidate is kept if it came close.
select verb_id, frame_id, round_double(coalesce(candidates.count, frame_masks.count), 4) as count,
    coalesce(score, floor(least($threshold, 0.05) * label_probability * 1000) / 1000) as score,
    coalesce(candidates.score >= $threshold, false) as accepted
from frame_masks full join candidates using (verb_id, frame_id)
where frame_masks.count is not null or candidates.score >= $threshold / 2;
