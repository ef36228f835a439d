-- Up to max_count examples for each requested verb and frame: its own, and then those of observed frames that contain it,
-- the shortest and commonest first. $requests is JSON, which DuckDB takes in far faster than a Python list.
with
requests as materialized (
    select unnest(from_json($requests, '[{"verb": "varchar", "frame": "varchar", "max_count": "integer"}]'), recursive := true)
),

observed as materialized (
    -- The number of uses is unknown if some cues were shared out.
    select verb, frame, pair_count as k_x, if(pair_count = sure_count, pair_count, 'inf'::double) as max_use_count
    from stored_counts
    join (from stored_verbs semi join requests using (verb)) using (set_id, verb_id)
    join stored_frames using (set_id, frame_id)
    where set_id = (select set_id from stored_runs where run = $run) and not negated
),

direct_sources as (
    select verb, frame, max_count, frame as observed_frame, 0 as choice, max_use_count
    from requests join observed using (verb, frame)
),

superframe_sources as (
    select verb, part.frame, max_count, whole.frame as observed_frame,
        row_number() over (partition by verb, part.frame order by len(labels_of(whole.frame)), k_x desc, whole.frame) as choice,
        sum(max_use_count) over (partition by verb, part.frame) as max_use_count
    from (from requests anti join observed using (verb, frame)) as part
    join observed as whole using (verb)
    where list_has_all(numbered_labels(whole.frame), numbered_labels(part.frame))
    qualify choice <= max_count
),

sources as materialized (from direct_sources union all from superframe_sources),

-- A pair's examples are stored best first. Read from the table,
-- since the `examples` view would first build the location and spans of every example.
chosen as materialized (
    select set_id, document_id, sentence, token, sources.verb, sources.frame, observed_frame, text, spans,
        max_use_count > count(*) over (partition by sources.verb, sources.frame) as has_unstored_uses,
        row_number() over (
            partition by sources.verb, sources.frame
            order by choice, row_index
        ) as rank
    from sources
    join (from stored_verbs semi join (from stored_runs where run = $run) using (set_id)) using (verb)
    join (select set_id, frame_id, frame as observed_frame from stored_frames) using (set_id, observed_frame)
    join (select *, rowid as row_index from stored_examples where not negated) using (set_id, verb_id, frame_id)
    qualify rank <= max_count
)

select verb, frame, observed_frame, has_unstored_uses, format_place(document, format_sentence(sentence, sent_id), token) as place, text,
    list_transform(spans, lambda span: {label: labels[span['label'] + 1], start: span['start'], stop: span['stop']}) as spans
from chosen join stored_labels using (set_id) join stored_documents using (set_id, document_id)
left join stored_sentence_ids using (set_id, document_id, sentence)
order by verb, frame, rank;
