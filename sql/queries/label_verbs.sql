-- The verbs that have $label: their uses with it, and their accepted frames with it, if any.
with
uses as (
    select verb, round(sum(k_x), 6) as observed, sum(k_x) / any_value(n_x) as share
    from contingency
    where run = $run and not negated and list_contains(labels_of(frame), $label)
    group by verb
),

accepted as (
    select verb, list(frame order by count desc, frame) as frames
    from stored_lexicon
    where run = $run and list_contains(labels_of(frame), $label)
    group by verb
)

select verb, coalesce(observed, 0) as observed, share, frames
from uses full join accepted using (verb)
order by 2 desc, verb;
