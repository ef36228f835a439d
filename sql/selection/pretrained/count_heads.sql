-- Count the dependents by verb, label and head lemma. The steps for idioms reuse `triples`, and drop it.
-- Inputs: $set_id; stored_arguments
-- Outputs: triples
create or replace temp table triples as from count_triples($set_id);
