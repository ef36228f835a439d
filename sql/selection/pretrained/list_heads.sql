-- Inputs: triples
-- Outputs: the view model_heads
create or replace temp view model_heads as
select verb_id, label_id, head_id, counted_weight as count from triples where counted_weight > 0 and head_id is not null;
