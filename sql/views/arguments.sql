-- The dependents of the verb at each place. It joins `observations` on (run, place).
create or replace view arguments as
select
    run, document, sentence, token, format_place(document, format_sentence(sentence, sent_id), token) as place,
    dependent, labels[label_id + 1] as label, heads.word as head, notes.word as note, counted, gold, first_token, last_token
from stored_arguments
join stored_runs using (set_id)
join stored_labels using (set_id)
join (select set_id, word_id as head_id, word from stored_words) as heads using (set_id, head_id)
left join (select set_id, word_id as note_id, word from stored_words) as notes using (set_id, note_id)
join stored_documents using (set_id, document_id)
left join stored_sentence_ids using (set_id, document_id, sentence);
