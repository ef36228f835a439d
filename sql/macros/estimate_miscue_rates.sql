-- How often each cue occurs with the verbs that do not really take it. `counts` names a table of
-- (cue, k, n, total): a verb shows the cue k times in n, and all verbs together occur `total` times.
-- Starting from the cue's overall rate, three rounds leave out the verbs that are well above the rate so far.
create or replace macro estimate_miscue_rates(counts) as table
with recursive
verbs as (from query_table(counts)),

rounds as (
    select cue, 0 as round, (sum(k) + 0.5) / (any_value(total) + 1) as rate from verbs group by cue
    union all
    select
        cue,
        any_value(round) + 1,
        (sum(k * (1 - is_outlier)) + 0.5) / (any_value(total) - sum(n * is_outlier) + 1)
    from (
        select *, (k > n * rate + 3 * sqrt(n * rate * (1 - rate)) + 1)::integer as is_outlier
        from verbs join rounds using (cue)
        where round < 3
    )
    group by cue
)

select cue, round(least(greatest(rate, 1e-12), 1 - 1e-12), 12) as rate from rounds where round = 3;
