-- List the label network's sparse inputs, which are named after the rules' labels and notes. Those of a verb, the shares
-- of its common labels, let verbs that are used alike share evidence.
-- Inputs: model_pairs, model_labels, label_means, model_dependents, model_notes
-- Outputs: the view label_indicators
create or replace temp view label_indicators as
with
note_names as (select distinct note_id, 'note ' || split_part(note, ' ', 1) as feature from model_notes),

common_labels as (select label_id, 'verb has ' || label as feature from model_labels join label_means using (label_id) where rate > 0.008)

select 'item_id' as key, label_id as id, 'label ' || label as feature, 1::double as value from model_labels
union all
select 'row_id', row_id, feature, 2 * model_dependents.count / (raw_count + 1)
from model_dependents join note_names using (note_id) join model_pairs using (verb_id, label_id)
union all
select 'verb_id', verb_id, feature, sqrt(share) from model_pairs join common_labels using (label_id);
