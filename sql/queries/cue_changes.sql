-- Locations whose cue differs between two observation sets of one corpus. Changes of one type have the same frames before
-- and after. Types are interleaved by frequency, and within each the locations with a stored example come first.
-- Two sets number their documents, verbs and frames differently, so cues are compared as hashes: 48 bits, which doubles sum exactly.
with
indexed_cues as not materialized (from stored_cues join stored_documents using (set_id, document_id)),

indexed_examples as not materialized (from stored_examples join stored_documents using (set_id, document_id)),

hashed as (
    select document_index, sentence, token, if(set_id = $after, 1, -1) as side,
        (hash(verb_hash, negated, frame_hash, weight) >> 16)::double as cue,
        (hash(set_id = $after, frame_hash, weight) >> 16)::double as frame_on_side
    from indexed_cues
    join (select set_id, verb_id, hash(verb) as verb_hash from stored_verbs) using (set_id, verb_id)
    join (select set_id, frame_id, hash(frame) as frame_hash from stored_frames) using (set_id, frame_id)
    where set_id in ($before, $after)
),

changed as materialized (
    select document_index, sentence, token, sum(frame_on_side) as change_type
    from hashed
    group by all
    having sum(side * cue) <> 0
),

change_types as materialized (
    select change_type, count(*) as similar_count, sum(count(*)) over () as total from changed group by change_type order by similar_count desc, change_type limit $limit
),

with_example as (
    select distinct document_index, sentence, token, true as has_example from indexed_examples where set_id in ($before, $after)
),

chosen as materialized (
    select document_index, sentence, token, change_type, similar_count, total,
        row_number() over (partition by change_type order by has_example nulls last, document_index, sentence, token) as rank_in_type
    from changed join change_types using (change_type) left join with_example using (document_index, sentence, token)
    order by rank_in_type, similar_count desc, change_type
    limit $limit
),

cues as (
    select document_index, sentence, token,
        list({verb: verb, negated: negated, frame: frame, weight: weight} order by frame) filter (set_id = $before) as before,
        list({verb: verb, negated: negated, frame: frame, weight: weight} order by frame) filter (set_id = $after) as after
    from indexed_cues
    semi join chosen using (document_index, sentence, token)
    join stored_verbs using (set_id, verb_id)
    join stored_frames using (set_id, frame_id)
    where set_id in ($before, $after)
    group by all
),

texts as (
    select document_index, sentence, token, text, list_filter(spans, lambda span: span['label'] is null) as spans
    from indexed_examples semi join chosen using (document_index, sentence, token)
    where set_id in ($before, $after)
    qualify row_number() over (partition by document_index, sentence, token order by len(text) desc, text) = 1
)

select document_index, sentence, token, format_place(document, format_sentence(sentence, sent_id), token) as place, before, after, text, spans, similar_count, total
from chosen
join cues using (document_index, sentence, token)
join (from stored_documents where set_id = $after) using (document_index)
left join stored_sentence_ids using (set_id, document_id, sentence)
left join texts using (document_index, sentence, token)
order by similar_count desc, change_type, rank_in_type;
