-- The review queue's frames of $verbs, or of all verbs: each accepted one, and each rejected one that reached half of
-- the threshold. Doubt is the ratio of the score and the threshold, the smaller first.
-- A frame is done if it has a decision, or if the user accepted a schema that merges it.
with
reviewed as (
    select distinct verb, unnest(frames) as frame, true as is_reviewed
    from stored_schemata
    where run = $run and decided_by = 'user'
),

candidates as (
    select verb, frame, count, observed, accepted, decided_by = 'user' or coalesce(is_reviewed, false) as is_done,
        case when score > 0 and threshold > 0 then least(score, threshold) / greatest(score, threshold) else 0 end as doubt
    from frame_verdicts
    left join reviewed using (verb, frame)
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
)

select verb, frame, observed, is_done, ln(1 + count) * (0.1 + doubt) as priority
from candidates
where accepted or is_done or (doubt >= 0.5 and count >= 2);
