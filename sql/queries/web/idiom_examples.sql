-- The first stored example of each idiom. The columns are those of examples.sql.
with schemata as (
    select run, verb, schema_index, list_sort(list([label, lexeme])) as lexemes
    from stored_positions
    where run = $run and lexeme is not null and function is null
    group by all
)

select verb, schema_index, frame,
    format_redacted_place($document_names, document_index, format_sentence(sentence, sent_id)) as place, text,
    flatten(list_transform(spans, lambda span: [span['label'], span['start'], span['stop']])) as spans
from schemata
join stored_idiom_lexemes using (run, verb, lexemes)
join stored_idiom_examples using (run, idiom_id)
join stored_frames using (set_id, frame_id)
join stored_documents using (set_id, document_id)
left join stored_sentence_ids using (set_id, document_id, sentence)
where rank = 1
order by verb, schema_index;
