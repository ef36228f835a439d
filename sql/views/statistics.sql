-- Every statistic for every observed pair, whatever the cutoffs. The miscue rate is that of the run's first
-- binomial test, or 2^-7 where it has none.
create or replace view statistics as
with
binomial as (
    select run, first(miscue order by position) as constant, first(miscue_by order by position) as miscue_by
    from methods
    where method = 'binomial'
    group by run
),

frames as (select run, frame from stored_frames join stored_runs using (set_id) semi join miscue_rates using (run)),

miscue_pairs as (
    select contingency.*, coalesce(estimated.miscue, constant, pow(2, -7)) as miscue
    from contingency
    left join binomial using (run)
    left join frame_miscues('frames') as estimated using (run, miscue_by, frame)
),

tail_pairs as (select *, ln_binomial_tail(k_x, n_x, miscue) as binomial_ln_p from miscue_pairs)

select
    run, verb, negated, frame, k_x, n_x, k_y, n_y,
    k_x / n_x as mle,
    exp(binomial_ln_p) as binomial_p,
    t_score(k_x, n_x, k_y, n_y) as t,
    signed_g2(k_x, n_x, k_y, n_y) as g2,
    binomial_ln_p,
    miscue
from tail_pairs;
