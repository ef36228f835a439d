-- Spans are character offsets into `text`, from 0 and end-exclusive. The verb's span has a null label.
create or replace view examples as
select
    run, verb, negated, frame, format_place(document, format_sentence(sentence, sent_id), token) as place, text,
    list_transform(
        spans, lambda span: {label: labels[span['label'] + 1], start: span['start'], stop: span['stop']}
    ) as spans,
    document, sentence, token
from stored_examples
join stored_runs using (set_id)
join stored_verbs using (set_id, verb_id)
join stored_frames using (set_id, frame_id)
join stored_labels using (set_id)
join stored_documents using (set_id, document_id)
left join stored_sentence_ids using (set_id, document_id, sentence);
