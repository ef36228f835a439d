create or replace view observations as
select run, verb, negated, frame, weight, document, sentence, token, format_place(document, format_sentence(sentence, sent_id), token) as place
from stored_cues
join stored_runs using (set_id)
join stored_verbs using (set_id, verb_id)
join stored_frames using (set_id, frame_id)
join stored_documents using (set_id, document_id)
left join stored_sentence_ids using (set_id, document_id, sentence);
