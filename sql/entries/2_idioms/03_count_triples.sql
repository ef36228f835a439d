-- The method `pretrained` leaves this table behind.
-- Inputs: $set_id; stored_arguments
-- Outputs: temp table triples
create temp table if not exists triples as from count_triples($set_id);
