-- For each source of predictions, gold, measure and evaluated verb: the gold items found, the wrong predictions, and the gold
-- items in all. `sources` names a table of (source), `predictions` one of (source, measure, verb, item), and `fillers` one
-- of (measure, item, position, label), with the labels that may stand in each position of those items.
create or replace macro verb_scores(run_name, sources, predictions, fillers) as table
with
gold_items as materialized (
    from dictionary_items
    where run = run_name
        and dictionary in (select dictionary from dictionaries where run = run_name and is_gold)
        and verb in (select verb from evaluated_verbs where run = run_name)
),

expected as materialized (select dictionary, measure, verb, count(*) as expected from gold_items group by all),

scored_predictions as materialized (from query_table(predictions) semi join expected using (measure, verb)),

predicted_labels as materialized (
    select run_name as run, *
    from (select distinct measure, verb, item from scored_predictions) join query_table(fillers) using (measure, item)
),

matched as (
    select source, dictionary, measure, verb,
        count(distinct dictionary_item) filter (fills) as found,
        count(distinct item) as matched_count
    from item_matches('predicted_labels', 'gold_items') join scored_predictions using (measure, verb, item)
    where fills or measure = 'frames'
    group by all
),

prediction_counts as (select source, measure, verb, count(*) as prediction_count from scored_predictions group by all)

select source, dictionary as gold, measure, verb,
    coalesce(found, 0) as found, coalesce(prediction_count, 0) - coalesce(matched_count, 0) as wrong, expected
from query_table(sources)
cross join expected
left join prediction_counts using (source, measure, verb)
left join matched using (source, dictionary, measure, verb);
