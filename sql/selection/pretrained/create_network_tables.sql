-- Outputs: network_inputs and network_logits, both empty
create or replace temp table network_inputs (network varchar, input_index integer, feature varchar);
create or replace temp table network_logits (network varchar, row_id integer, logit float);
