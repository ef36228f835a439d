-- Count each verb, label and head that occur together at least 3 times. A dependent with several possible labels is left out.
-- Inputs: label_classes; triples, which is dropped
-- Outputs: temp table collocations
create or replace temp table collocations as
with
slots as materialized (select verb_id, label_id, sum(sure_count::double) as slot_count from triples group by all),

phrases as materialized (select label_id, head_id, sum(sure_count::double) as phrase_count from triples group by all),

-- The label that most verbs take stands for the direct object.
object_label as (
    select label_id as object_id from slots join label_classes using (label_id)
    where slot_count > 0
    group by label_id, label
    order by count(*) desc, label
    limit 1
),

heads as (
    select head_id, sum(if(label_id = object_id, phrase_count, 0)) / sum(phrase_count) as object_share
    from phrases, object_label
    group by head_id
),

frequent as (select verb_id, label_id, head_id, sure_count as count from triples where sure_count >= 3)

select *, log_dice(count, slot_count, phrase_count) as log_dice
from slots join (phrases join frequent using (label_id, head_id)) using (verb_id, label_id) join heads using (head_id);

drop table temp.triples;
