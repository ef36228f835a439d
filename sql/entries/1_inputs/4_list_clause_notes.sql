-- List the phrases that introduce a clause. The rules mark a correlate (`zależy na tym, żeby`) with
-- `note "correlate CLAUSE"`, and a noun with a clause of its own (`nadzieję, że`) with `note "governs CLAUSE"`.
-- Inputs: $set_id; stored_arguments, stored_words
-- Outputs: temp table clause_notes
create or replace temp table clause_notes as
with notes as materialized (
    select word_id as note_id, word like 'correlate %' as is_correlate, word[strpos(word, ' ') + 1:] as clause
    from stored_words
    where set_id = $set_id and (word like 'correlate %' or word like 'governs %')
)

select document_id, sentence, token, dependent, verb_id, label_id, weight, counted, is_correlate, clause
from stored_arguments join notes using (note_id)
where set_id = $set_id and not negated
order by verb_id;  -- gathers the join's many small chunks, which are slow to append
