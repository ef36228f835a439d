-- List the clauses of each idiom, and all dependents in them.
-- Inputs: $set_id; scored_idioms, candidate_uses, stored_arguments
-- Outputs: temp view idiom_clauses, temp table idiom_dependents
create or replace temp view idiom_clauses as
select distinct candidate_id, document_id, sentence, token, dependent as lexeme_token
from candidate_uses join scored_idioms using (candidate_id);

create or replace temp table idiom_dependents as
select candidate_id, document_id, sentence, token, first_token, last_token, label_id, head_id, form_id, weight,
    dependent != token as has_head
from stored_arguments join idiom_clauses using (document_id, sentence, token)
where set_id = $set_id and counted
order by candidate_id;  -- gathers the join's many small chunks, which are slow to append
