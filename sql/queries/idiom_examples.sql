-- The stored examples of the idioms of $verbs, a JSON list, with the label and lemma of each fixed dependent.
select verb, lexemes, frame as observed_frame, format_place(document, format_sentence(sentence, sent_id), token) as place, text,
    list_transform(spans, lambda span: {label: labels[span['label'] + 1], start: span['start'], stop: span['stop']}) as spans
from stored_idiom_lexemes
join stored_idiom_examples using (run, idiom_id)
join stored_frames using (set_id, frame_id)
join stored_labels using (set_id)
join stored_documents using (set_id, document_id)
left join stored_sentence_ids using (set_id, document_id, sentence)
where run = $run and verb in (select unnest(from_json($verbs, '["varchar"]')))
order by verb, rank, text;
