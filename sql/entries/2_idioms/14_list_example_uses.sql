-- List the candidates for each idiom's examples: uses with its usual form and all its fixed heads, preferring unshared
-- cues, short frames, bare heads, and predicates near the start of the sentence. The verb is the first phrase.
-- Inputs: $set_id; idiom_dependents, idiom_lexemes, candidate_uses, label_classes, stored_words, stored_frames, stored_documents
-- Outputs: temp table idiom_example_uses
create or replace temp table idiom_example_uses as
with
forms as (
    select candidate_id, label_id, word_id as form_id
    from stored_words join idiom_lexemes on word = form
    where set_id = $set_id
),

complete_uses as (
    select candidate_id, document_id, sentence, token, sum((last_token - first_token)::double)::integer as modifier_count
    from (from idiom_dependents where weight = 1) semi join forms using (candidate_id, label_id, form_id)
    join (select candidate_id, count(*) as lexeme_count from idiom_lexemes group by all) using (candidate_id)
    group by all
    having count(*) >= min(lexeme_count)
),

frames as materialized (
    select frame_id, frame, len(labels_of(frame)) as label_count
    from stored_frames semi join candidate_uses using (frame_id)
    where set_id = $set_id
),

penalties as materialized (
    select candidate_id, document_id, sentence, token, dependent, frame_id,
        2 * label_count + 4 * (weight < 1)::integer + (token > 6)::integer + 2 * modifier_count as penalty
    from candidate_uses join complete_uses using (candidate_id, document_id, sentence, token) join frames using (frame_id)
),

-- Sorting is slow, so the uses that 8 others beat are dropped first.
bounds as (select candidate_id, min(penalty, 8)[-1] as max_penalty from penalties group by all),

uses as (
    select candidate_id, document_id, document_index, sentence, token, frame_id, frame, penalty
    from penalties
    join bounds using (candidate_id)
    join frames using (frame_id)
    join (from stored_documents where set_id = $set_id) using (document_id)
    where penalty <= max_penalty
    qualify row_number() over (partition by candidate_id order by penalty, hash(document, sentence, token), frame, dependent) <= 8
)

select candidate_id, document_id, document_index, sentence, token, frame_id, frame, penalty, list_prepend(
    {label: null::integer, first: token, last: token},
    list_transform(
        list_sort(list({first: first_token, text: label, label: label_id, last: last_token})),
        lambda phrase: {label: phrase.label, first: phrase.first, last: phrase.last}
    )
) as phrases
from idiom_dependents
join (select distinct * from uses) using (candidate_id, document_id, sentence, token)
join label_classes using (label_id)
where has_head and (weight = 1 or list_contains(labels_of(frame), label))
group by candidate_id, document_id, document_index, sentence, token, frame_id, frame, penalty;
