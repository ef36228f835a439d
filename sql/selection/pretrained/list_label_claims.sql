-- List the labels that list_targets.sql looks up.
-- Inputs: model_pairs, model_labels
-- Outputs: the view model_claims
create or replace temp view model_claims as
select row_id, verb_id, label as item, count from model_pairs join model_labels using (label_id);
