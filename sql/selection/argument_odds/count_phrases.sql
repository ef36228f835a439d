-- Compute each verb's share of a label and head word: a head that occurs with one verb suggests an idiom (`mít k
-- dispozici`). Adding 2 to the total discounts rare heads.
-- Inputs: $run; odds_dependents, dependent_classes
-- Outputs: rows in odds_phrases
insert into odds_phrases
with
uses as materialized (
    select verb_id, label_id, head, count(*) as count from odds_dependents where distance != 0 group by all
),

heads as (select label_id, head, sum(count) as total from uses group by all)

select $run, verb, label, head, (count - 1) / (total + 2)
from uses
join heads using (label_id, head)
join (select distinct verb_id, label_id, verb, label from dependent_classes) using (verb_id, label_id)
where count > 1;
