-- Compute each label's means over all verbs. The median is over those with 20 uses, including those that lack the label.
-- Inputs: model_pairs, model_verbs
-- Outputs: label_means
create or replace temp table label_means as
with
means as materialized (
    select label_id, sum((verb_count >= 20)::integer) as frequent_verb_count,
        sum(count / (verb_count + 30)) / (select sum(verb_count / (verb_count + 30)) from model_verbs) as rate,
        sum(pow(count / (verb_count + 30), 2)) / sum(count / (verb_count + 30)) as typical_share,
        sum(vote) / (select sum(verb_weight) from model_verbs) as mean_vote,
        sum(sure_count) / sum(count) as sure_mean,
        sum(fronted_count) / sum(count) as fronted_mean,
        sum(adjacent_count) / sum(count) as adjacent_mean,
        sum(distance_sum) / sum(count) as distance_mean,
        sum(solo_count) / sum(raw_count) as solo_mean
    from model_pairs
    group by label_id
),

middle as (select count(*) // 2 + 1 as median_rank from model_verbs where verb_count >= 20),

common_labels as (select label_id, median_rank from means, middle where frequent_verb_count >= median_rank),

medians as (
    select label_id, list_sort(list(share), 'desc')[median_rank] as median_share
    from model_pairs join common_labels using (label_id)
    where verb_count >= 20
    group by label_id, median_rank
)

select means.* exclude (frequent_verb_count), coalesce(median_share, 0) as median_share, ln(rate + 1e-4) as label_rate
from means left join medians using (label_id);
