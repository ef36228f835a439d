-- Test whether each label is more frequent with a verb than miscues and adjuncts would make it. Only unambiguous
-- (`sure`) cues count.
-- Inputs: $run, $statistic; affirmative_counts, maps, method_options
-- Outputs: rows in label_verdicts
insert into label_verdicts
with
counts as materialized (from affirmative_counts($run)),

labels as materialized (
    select frame, unnest(list_distinct(labels_of(frame))) as label from (select distinct frame from counts)
),

pairs as materialized (
    from (select verb, label, round(sum(count), 6) as count, sum(sure) as sure from counts join labels using (frame) group by all)
    join (select verb, sum(sure) as sure_cues from counts group by verb) using (verb)
),

rates as materialized (
    select label, coalesce(try_cast(mapped($run, 'miscue', label) as double), get_option($run, $statistic, 'miscue')) as miscue
    from (select distinct label from labels)
),

samples as materialized (from pairs join rates using (label)),

scores as (
    select *, case when sure >= 2 then significance(sure, sure_cues, greatest(miscue, 1e-12)) else 0 end as score
    from (select distinct sure, sure_cues, miscue from samples)
)

select $run, $statistic, verb, label, count, sure, sure_cues, miscue, score,
    score >= -log10(1 - get_option($run, $statistic, 'confidence'))
from samples join scores using (sure, sure_cues, miscue);
