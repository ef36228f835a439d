-- List the occurrences of each candidate idiom's head.
-- Inputs: $set_id; idiom_candidates, stored_arguments
-- Outputs: temp table candidate_heads
create or replace temp table candidate_heads as
select candidate_id, document_id, sentence, token, dependent, form_id, last_token - first_token as phrase_length
from stored_arguments
join (select distinct head_id from idiom_candidates) using (head_id)  -- a cheaper join, which drops most rows
join idiom_candidates using (verb_id, label_id, head_id)
where set_id = $set_id and weight = 1 and dependent != token and not negated;
