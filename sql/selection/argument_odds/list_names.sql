-- Map the verb and label ids of odds_dependents to names.
-- Inputs: $set_id; stored_verbs, stored_labels
-- Outputs: temp table odds_names
create or replace temp table odds_names as
select 'verb' as name_type, verb_id as id, verb as name from stored_verbs where set_id = $set_id
union all
select 'label', generate_subscripts(labels, 1)::integer - 1, unnest(labels) from stored_labels where set_id = $set_id;
