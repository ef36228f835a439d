-- Score each verb against each gold dictionary. The user's decisions are not in stored_selections, so they are not
-- evaluated.
-- Inputs: $run; stored_selections, methods, cutoffs, evaluated_verbs, scoped_labels, verb_scores
-- Outputs: rows in stored_scores
insert into stored_scores
with
configs as materialized (
    select statistic, cutoff_id, position * 1000000 + cutoff_id as source
    from methods join cutoffs using (run)
    where run = $run
),

learned as materialized (
    select source, verb, frame
    from stored_selections join configs using (statistic, cutoff_id)
    where run = $run and accepted and verb in (select verb from evaluated_verbs where run = $run)
),

frames as materialized (select distinct frame, measure from (select distinct frame from learned) cross join measures),

out_of_scope as (
    select frame, measure
    from (select $run as run, frame, measure, unnest(labels_of(frame)) as label from frames)
    anti join scoped_labels using (run, measure, label)
),

-- A frame's items under each measure: the frame itself or, for `arguments`, each of its labels.
items as materialized (
    select measure, frame, unnest(if(measure = 'arguments', labels_of(frame), [frame])) as item
    from frames anti join out_of_scope using (frame, measure)
),

learned_items as (select distinct source, measure, verb, item from learned join items using (frame)),

distinct_items as (select distinct measure, item from items),

learned_fillers as (from with_labels('distinct_items'))

select $run, gold, measure, statistic, cutoff_id, verb, found, wrong, expected
from verb_scores($run, 'configs', 'learned_items', 'learned_fillers') join configs using (source);
