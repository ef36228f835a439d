-- The verdicts on the frames of $verbs, on the verbs of $frame, or on all. `golds` has the status in each gold, by name.
-- With $rejected_limit, only that many of the commonest rejected frames, besides each verb's commonest and those
-- that the user decided or a gold lists.
with
verdicts as materialized (
    select run, verb, frame, count, observed, score, accepted, decided_by, reason, heir
    from frame_verdicts
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb)) and ($frame is null or frame = $frame)
),

maxima as (select verb, max(count) as count from verdicts where $rejected_limit is not null group by verb),

-- Found first, since sorting all rejected frames is slow.
bound as (select max(count, coalesce($rejected_limit, 1))[-1] as min_count from verdicts where not accepted),

commonest as (
    select verb, max(frame) as frame from verdicts semi join maxima using (verb, count) group by verb
    union
    (
        select verb, frame from verdicts, bound where not accepted and count >= min_count
        order by count desc, verb, frame
        limit coalesce($rejected_limit, 0)
    )
),

gold_verdicts as (select run, verb, frame from verdicts semi join dictionary_frames using (run, verb)),

statuses as (
    select verb, frame, list(gold_status order by gold) as golds
    from with_gold_status('gold_verdicts')
    where $has_golds
    group by all
)

select
    verb, frame, round(count, 3) as count, round(observed, 3) as observed,
    if(isfinite(score), round(score, 3), null) as score, accepted, decided_by = 'user' as is_decided,
    nullif(regexp_extract(reason, '^below (\w+) cutoff', 1), '') as cutoff, heir, coalesce(golds, []) as golds
from verdicts left join statuses using (verb, frame) left join (select *, true as is_common from commonest) using (verb, frame)
where $rejected_limit is null or accepted or is_decided or list_contains(golds, 'listed') or is_common
order by verb, accepted desc, count desc, frame;
