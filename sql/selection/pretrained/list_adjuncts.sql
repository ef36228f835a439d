-- List the clauses in which a note marks a dependent as an adjunct, although its label may be an argument of the verb.
-- Inputs: $set_id; stored_arguments, model_arguments, model_notes, model_labels, label_logits
-- Outputs: noted_adjuncts
create or replace temp table noted_adjuncts as
with
adjunct_notes as materialized (select label_id, note_id from model_notes where discount < 0.3),

bits as (
    select verb_id, label_id, label_bit from model_arguments join model_labels using (label_id) where label_bit > 0 and not is_subject
    union all
    select verb_id, label_id, 1 from label_logits join model_labels using (label_id) where is_subject
)

select document_id, sentence, token, label_id, label_bit, count(*) as adjunct_count
from (from stored_arguments where set_id = $set_id and counted and not negated)
join (select distinct note_id from adjunct_notes) using (note_id)  -- a cheaper join, which drops most rows
semi join adjunct_notes using (label_id, note_id)
join bits using (verb_id, label_id)
group by all;
