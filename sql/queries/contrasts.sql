-- What differs most between two corpora, by the likelihood ratio: a frame's share of all observations, a verb's share
-- of them, and a frame's share of one verb's (each verb's strongest contrast only). Shares are in percent.
with
pairs as materialized (
    select verb, frame,
        coalesce(sum(k_x) filter (run = $before), 0) as before, coalesce(sum(k_x) filter (run = $after), 0) as after
    from contingency
    where run in ($before, $after) and not negated
    group by all
),

totals as (select sum(before) as all_before, sum(after) as all_after from pairs),

verbs as materialized (select verb, sum(before) as all_before, sum(after) as all_after from pairs group by verb),

counts as (
    select 'frame' as contrast_type, null as verb, frame, sum(before) as before, sum(after) as after, all_before, all_after
    from pairs, totals
    group by all
    union all
    select 'verb', verb, null, verbs.all_before, verbs.all_after, totals.* from verbs, totals
    union all
    select 'pair', verb, frame, before, after, all_before, all_after from pairs join verbs using (verb)
),

scored as (
    select contrast_type, verb, frame, before, after,
        100 * before / all_before as share_before, 100 * after / all_after as share_after,
        round(signed_g2(after, all_after, before, all_before), 6) as g2
    from counts
    where all_before > 0 and all_after > 0
),

strongest as (
    from scored
    where g2 <> 0
    qualify contrast_type <> 'pair' or row_number() over (partition by contrast_type, verb order by abs(g2) desc, frame) = 1
)

select * exclude (contrast_type)
from strongest
qualify row_number() over (partition by contrast_type order by abs(g2) desc, verb, frame) <= $limit
order by contrast_type, abs(g2) desc, verb, frame;
