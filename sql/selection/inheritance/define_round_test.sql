-- Test one round's frames. The empty frame always survives. A verb below the verb cutoff is tested too, because its
-- counts are in other verbs' k_y; run_rounds.sql rejects its frames.
-- Inputs: the tables named by `frame_totals` and `estimates`; inheritance_configs, inheritance_verbs
-- Outputs: temp macro test_round
create or replace temp macro test_round(frame_totals, estimates) as table
with
frames as (
    select config_id, frame, frame_count, method, critical, cutoff, coalesce(estimate, miscue, 0) as miscue
    from (select config_id, frame, round(sum(count), 6) as frame_count from query_table(frame_totals) group by all)
    join inheritance_configs using (config_id)
    left join query_table(estimates) using (config_id, frame)
),

pairs as materialized (
    select config_id, verb_key, verb_hash, frame, count, n_x, n_y, method, critical, miscue,
        case when method = 'binomial' then 0 else frame_count - count end as k_y,
        case when frame != '<empty>' then failed_cutoff(cutoff, 'infinity'::double, frame_count, count) end as cut
    from query_table(frame_totals) join frames using (config_id, frame) join inheritance_verbs using (verb_key)
),

-- The binomial test is slow, and without k_y most of its argument tuples are duplicates.
scores as materialized (
    select *, test_score(method, count, n_x, k_y, n_y, miscue) as score
    from (select distinct method, count, n_x, k_y, n_y, miscue from pairs where cut is null)
)

select config_id, verb_key, verb_hash, frame, count, cut, case when cut is null then score end as score,
    frame = '<empty>' or coalesce(cut is null and score >= critical, false) as survives
from pairs left join scores using (method, count, n_x, k_y, miscue);
