-- Each of a run's golds scored against each other one, as if it were the learned lexicon, on the evaluated verbs that
-- both list. Two open positions agree if some label fills both.
create or replace macro agreement(run_name) as table
with
golds as materialized (select dictionary as source from dictionaries where run = run_name and is_gold),

-- Slots of different dictionaries may share a name, so each item is marked with its source.
source_items as materialized (
    select run, source, measure, verb, item as source_item,
        case item when '<empty>' then item else replace(source, '+', ' ') || ':' || item end as item
    from dictionary_items join golds on source = dictionary
    where run = run_name
),

positions as (
    select run, source as dictionary, measure, item,
        generate_subscripts(labels_of(source_item), 1) as position, unnest(labels_of(source_item)) as name
    from (select distinct run, source, measure, item, source_item from source_items)
),

source_fillers as (
    select measure, item, position, unnest(labels) as label
    from positions join dictionary_slots using (run, dictionary, measure, name)
    union all
    select measure, '<empty>', 1, '<empty>' from measures
),

scores as (
    select *, accuracy(found, wrong, expected) as accuracy
    from verb_scores(run_name, 'golds', 'source_items', 'source_fillers')
    semi join (select dictionary as source, verb from dictionary_frames where run = run_name) using (source, verb)
    where source != gold
)

select
    source as scored, gold, measure,
    avg(accuracy['precision']) as precision, avg(accuracy['recall']) as recall, avg(accuracy['f']) as f,
    count(*) as verbs
from scores join measures using (measure)
group by source, gold, measure, measure_number
order by scored, gold, measure_number;
