-- The change in mean F over the verbs that both runs scored, with the 95% percentile interval of a paired bootstrap.
-- Draws are hashes of the seed and a counter, so they do not depend on the order in which threads work.
with
scored as (select run, gold, measure, verb, f from verb_evaluation where selected and run in ($before, $after)),

paired as materialized (
    select gold, measure, earlier.f as before, later.f as after,
        row_number() over (order by gold, measure, verb) as number
    from (from scored where run = $before) as earlier
    join (from scored where run = $after) as later using (gold, measure, verb)
),

-- Each gold and measure has a range of `verbs` numbers, from `first`.
means as materialized (
    select gold, measure, avg(before) as before, avg(after) as after, min(number) as first, count(*) as verbs
    from paired
    group by all
),

draws as (
    select first, sample, first + (hash(sample * verbs + draw + ($seed::bigint << 32)) % verbs::ubigint)::bigint as number
    from range($samples) as samples (sample), (select first, verbs, unnest(range(verbs)) as draw from means)
),

samples as (select first, avg(after - before) as change from draws join paired using (number) group by first, sample),

intervals as (select first, quantile_cont(change, [0.025, 0.975]) as bounds from samples group by first)

select gold, measure, round(before, 9) as before, round(after, 9) as after, round(after - before, 9) as change,
    round(bounds[1], 9) as low, round(bounds[2], 9) as high, verbs
from means join intervals using (first) join measures using (measure)
order by gold, measure_number;
