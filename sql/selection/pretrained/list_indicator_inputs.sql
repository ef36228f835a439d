-- List the sparse inputs that have weights, and apply to all rows whose column $key has the value `id`.
-- Inputs: $indicators, the name of a relation; $key; network_inputs
-- Outputs: rows of id, input_index, value
select id, input_index, value from query_table($indicators) join network_inputs using (feature) where key = $key;
