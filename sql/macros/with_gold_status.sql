-- The rows of the table `verdicts` (run, verb, frame, ...), once for each gold, with the frame's status in that gold.
create or replace macro with_gold_status(verdicts) as table
with
matched as (select run, gold, verb, frame, bool_or(fills) as fills from gold_matches(verdicts) group by all),

gold_verbs as (select distinct run, dictionary as gold, verb, true as has_verb from dictionary_frames),

out_of_scope as (
    select distinct run, verb, frame, true as out_of_scope
    from (select run, verb, frame, unnest(labels_of(frame)) as label from query_table(verdicts))
    anti join (from scoped_labels where measure = 'frames') using (run, label)
),

golds as (select run, dictionary as gold from dictionaries where is_gold)

select
    verdict.*, gold,
    case
        when gold is null then null
        when fills then 'listed'
        when not fills then 'part of a listed frame'
        when out_of_scope then 'out of scope'
        when has_verb then 'not listed'
        else 'verb not listed'
    end as gold_status
from query_table(verdicts) as verdict
left join golds using (run)
left join out_of_scope using (run, verb, frame)
left join gold_verbs using (run, gold, verb)
left join matched using (run, gold, verb, frame);
