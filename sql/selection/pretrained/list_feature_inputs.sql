-- List a network's dense inputs.
-- Inputs: $features, the name of a relation
-- Outputs: rows of row_id, verb_id, item_id, and one column for each feature
select row_id, verb_id, item_id, columns(* exclude (row_id, verb_id, item_id))::float from query_table($features);
