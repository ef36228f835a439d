-- The uses that satisfy each of $requests (JSON), from rank $offset + 1 on, with the stored text or else the dependents.
-- A use must have one of `frames` (any if there are none; with `within`, a frame that contains one) and all `dependents`,
-- in which a null label or lemma matches any. Uses are in corpus order, or with $is_sample in a fixed random order
-- that prefers short frames and unshared cues. With $stored_only, uses without a stored example are omitted.
with
requests as materialized (
    select generate_subscripts(list, 1) - 1 as request, unnest(list, max_depth := 2)
    from (select from_json($requests, '[{
        "verb": "varchar", "frames": ["varchar"], "within": "boolean", "max_count": "bigint",
        "dependents": [{"label": "varchar", "lemma": "varchar"}]
    }]') as list)
),

verb_requests as materialized (from requests join stored_verbs using (verb) where set_id = $set_id),

-- `frame_key` orders frames by length and name, and holds the id.
sources as materialized (
    select request, verb_id, negated, frame_id, len(dependents) as required_count,
        (len(labels_of(frame)) << 52) + (row_number() over (order by frame) << 28) + frame_id as frame_key
    from verb_requests join stored_counts using (set_id, verb_id) join stored_frames using (set_id, frame_id)
    where negated = coalesce($negated, negated) and case
        when frames = [] then true
        when within then list_bool_or(
            list_transform(frames, lambda part: list_has_all(numbered_labels(frame), numbered_labels(part)))
        )
        else list_contains(frames, frame)
    end
),

conditions as materialized (
    select request, verb_id, dependent, lemmas.word_id as head_id, subjects.word_id as subject_id,
        list_position(labels, dependent.label) - 1 as label_id
    from (select *, unnest(dependents) as dependent from verb_requests) as unnested
    join stored_labels using (set_id)
    left join (from stored_words where set_id = $set_id) as lemmas on lemmas.word = dependent.lemma
    left join (from stored_words where set_id = $set_id) as subjects on subjects.word = dependent.label
),

-- Conditions with a lemma are joined on it, so that the work does not grow with the number of a verb's requests.
satisfied as (
    select request, verb_id, document_id, sentence, token, count(distinct dependent) as satisfied_count
    from (
        select request, verb_id, document_id, sentence, token, conditions.dependent
        from stored_arguments as argument join conditions using (verb_id)
        where set_id = $set_id and conditions.dependent.lemma is null and argument.label_id = conditions.label_id
        union all
        select request, verb_id, document_id, sentence, token, conditions.dependent
        from stored_arguments as argument join conditions using (verb_id, head_id)
        where set_id = $set_id and argument.dependent != token
            and (conditions.dependent.label is null or argument.label_id = conditions.label_id)
        union all
        select request, cue.verb_id, document_id, sentence, token, dependent
        from stored_cues as cue join conditions on cue.verb_id = conditions.verb_id and subject_head_id = head_id
        where set_id = $set_id and (dependent.label is null or cue.subject_id = conditions.subject_id)
    )
    group by all
),

stored as materialized (
    select document_id, sentence, token, frame_id
    from stored_examples
    where set_id = $set_id and verb_id in (select verb_id from verb_requests) and $stored_only
),

-- Materialized, or the planner would pair all of a verb's cues with each of its requests.
satisfied_cues as materialized (
    from stored_cues join satisfied using (verb_id, document_id, sentence, token) where set_id = $set_id
),

cues as (
    select request, stored_cues.*, frame_key
    from stored_cues join (from sources where required_count = 0) using (verb_id, negated, frame_id)
    union all
    select request, satisfied_cues.* exclude (request, satisfied_count), frame_key
    from satisfied_cues
    join sources using (request, verb_id, negated, frame_id)
    where satisfied_count = required_count
),

-- A shared cue has a row for each of its frames, but is one use.
uses as materialized (
    select request, document_id, sentence, token, negated, verb_id,
        min(frame_key) as frame_key, max(weight) as weight
    from cues
    where set_id = $set_id
        and (not $stored_only or (document_id, sentence, token, frame_id) in (from stored))
        and ($documents is null or document_id in (
            select document_id from stored_documents
            where set_id = $set_id and document in (select unnest(from_json($documents, '["varchar"]')))
        ))
    group by all
),

totals as (select request, count(*) as total from uses group by all),

page as materialized (
    select *, (frame_key % (1 << 28))::integer as frame_id, row_number() over (
        partition by request
        order by if($is_sample, (frame_key >> 52) * 2 + (weight < 1)::integer, 0),
            if($is_sample, hash(document, sentence, token), 0), document_index, sentence, token
    ) as rank
    from uses
    join (select request, max_count from requests) using (request)
    join (from stored_documents where set_id = $set_id) using (document_id)
    qualify rank - $offset between 1 and max_count
),

-- A dependent with alternative labels has a row for each, of which the use's frame has one.
phrases as (
    select request, rank, list({
        label: labels[label_id + 1], first: coalesce(first_token, dependent), last: coalesce(last_token, dependent)
    } order by dependent, labels[label_id + 1]) as phrases
    from stored_arguments as argument
    join page using (set_id, verb_id, document_id, sentence, token)
    join stored_labels using (set_id)
    join stored_frames using (set_id, frame_id)
    where dependent != token and (argument.weight = 1 or list_contains(labels_of(frame), labels[label_id + 1]))
    group by all
),

texts as (
    select request, rank, text, list_transform(
        spans, lambda span: {label: labels[span['label'] + 1], start: span['start'], stop: span['stop']}
    ) as spans
    from stored_examples
    join page using (set_id, verb_id, frame_id, document_id, sentence, token)
    join stored_labels using (set_id)
)

-- A request whose page is empty still has a row, for its total.
select request, total, frame as observed_frame, negated, weight, document_index, document, sentence, token,
    format_place(document, format_sentence(sentence, sent_id), token) as place, text, spans, phrases
from totals
left join page using (request)
left join stored_frames using (set_id, frame_id)
left join stored_sentence_ids using (set_id, document_id, sentence)
left join phrases using (request, rank)
left join texts using (request, rank)
order by request, rank;
