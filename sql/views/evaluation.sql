-- Means over verbs, and the same figures pooled over all their items. Null where a gold has no verb to score.
-- `observed_f` is the mean over the `observed_verbs`: those with at least one observation in the corpus.
create or replace view evaluation as
with
corpus_verbs as (select run, verb, true as is_observed from stored_verbs join stored_runs using (set_id)),

totals as (
    select
        run, gold, measure, statistic, frame_cutoff, pair_cutoff, verb_cutoff,
        -- rounded, so that the result is independent of the order of summation
        round(avg(precision), 9) as precision, round(avg(recall), 9) as recall, round(avg(f), 9) as f,
        count(*) as verbs,
        round(avg(f) filter (is_observed), 9) as observed_f, count(is_observed) as observed_verbs,
        accuracy(sum(found), sum(wrong), sum(expected)) as pooled
    from verb_evaluation left join corpus_verbs using (run, verb)
    group by run, gold, measure, statistic, frame_cutoff, pair_cutoff, verb_cutoff
),

golds as (select run, dictionary as gold from dictionaries where is_gold)

select
    run, gold, measure, statistic, frame_cutoff, pair_cutoff, verb_cutoff,
    precision, recall, f, coalesce(verbs, 0) as verbs,
    pooled['precision'] as pooled_precision, pooled['recall'] as pooled_recall, pooled['f'] as pooled_f,
    selected and cutoff_id = 0 as selected,
    observed_f, coalesce(observed_verbs, 0) as observed_verbs
from golds
cross join measures
join methods using (run)
join cutoffs using (run)
left join totals using (run, gold, measure, statistic, frame_cutoff, pair_cutoff, verb_cutoff)
order by run, gold, measure_number, cutoff_id, position;
