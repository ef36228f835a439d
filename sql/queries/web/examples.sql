-- The stored examples of $verbs, or of all, the best first: only those of $frame, if that is given.
-- With $min_count, a frame's first example needs that many uses or acceptance, and its second needs both.
-- A span is three numbers: its index in `span_labels` (null for the verb), its start and its stop.
-- With $document_names, places have no directories.
with
verbs as materialized (
    select set_id, verb_id, verb
    from stored_verbs join stored_runs using (set_id)
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
),

frames as materialized (
    select frame_id, frame from stored_frames join stored_runs using (set_id) where run = $run and ($frame is null or frame = $frame)
),

quotas as (
    select set_id, verb_id, frame_id from stored_counts semi join verbs using (set_id, verb_id)
    where not negated and pair_count >= coalesce($min_count, 0)
    union all
    select set_id, verb_id, frame_id from stored_lexicon join verbs using (verb) join frames using (frame)
    where run = $run and $min_count is not null
),

pairs as materialized (select set_id, verb_id, frame_id, count(*) as max_count from quotas semi join frames using (frame_id) group by all),

chosen as materialized (
    select unnest(list_sort(list(examples.rowid))[:if($min_count is null, -1, max_count)]) as row_index
    from stored_examples as examples join pairs using (set_id, verb_id, frame_id)
    where not negated
    group by verb_id, frame_id, max_count
)

select verb, frame,
    case when $document_names is null then format_place(document, format_sentence(sentence, sent_id), token)
        else format_redacted_place($document_names, document_index, format_sentence(sentence, sent_id))
    end as place,
    text,
    flatten(list_transform(spans, lambda span: [span['label'], span['start'], span['stop']])) as spans
from (select *, rowid as row_index from stored_examples)
semi join chosen using (row_index)
join verbs using (set_id, verb_id)
join frames using (frame_id)
join stored_documents using (set_id, document_id)
left join stored_sentence_ids using (set_id, document_id, sentence)
order by verb, row_index;
