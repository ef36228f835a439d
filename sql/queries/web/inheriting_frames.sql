-- The observed frames of $verb whose uses count for one of $frames: each counts for its longest accepted part.
with
wholes as materialized (
    select frame, numbered_labels(frame) as labels from contingency where run = $run and verb = $verb and not negated
),

parts as materialized (
    select frame, max(score) as score, numbered_labels(frame) as labels
    from (select frame, score from lexicon where run = $run and verb = $verb union all select unnest($frames::varchar[]), null)
    group by frame
)

select whole.frame
from wholes as whole, parts as part
where list_has_all(whole.labels, part.labels)
group by whole.frame
having list_contains($frames::varchar[], first(part.frame order by len(part.labels) desc, part.score desc, part.frame));
