-- The $limit most frequent verbs of a run's lexicon with their frames, and the size of the whole lexicon.
with
accepted as materialized (select verb, frame, count from stored_lexicon where run = $run),

-- Chosen first, since the ordered aggregate is slow over all verbs.
verbs as (
    select verb, sum(count) as total, count(*) over () as verb_count, sum(count(*)) over () as frame_count
    from accepted
    group by verb
    order by total desc, verb
    limit $limit
)

select verb, list((frame, round(count)::bigint) order by count desc, frame) as frames, verb_count, frame_count
from verbs join accepted using (verb)
group by verb, total, verb_count, frame_count
order by total desc, verb;
