-- Number each verb's schemata by frequency, with the idioms last. An idiom's `schema_id` is its negated `idiom_id`.
-- Inputs: $run, $set_id, $verbs; merged_frames, lexicon_frames, schema_uses, verb_labels, stored_idiom_uses,
-- stored_idiom_alternatives, subjects, stored_verbs
-- Outputs: temp table schemata
create or replace temp table schemata as
with
free_schemata as materialized (
    select
        schema_id, lexicon_frames.verb_id, verb, subjectless, max(score) as score, min(decided_by) as decided_by,
        list_sort(list(frame)) as frames, min(frame) as name
    from merged_frames join lexicon_frames using (frame_index)
    group by all
),

idioms as (
    select
        idiom_id, verb_id, form, score, round_double(sum(uses.count), 6) as count,
        sum(if(subject_index > 0, uses.count, 0)) + 1 < 0.25 * (sum(if(subject_index >= 0, uses.count, 0)) + 1) as subjectless
    from stored_idiom_uses as uses left join subjects using (subject_id)
    where run = $run
    group by idiom_id, verb_id, form, score
),

verbs as (select verb_id, bool_and(subjectless) as is_impersonal from free_schemata group by all),

clausal_idioms as (
    select distinct idiom_id, true as has_subject_clause
    from (from stored_idiom_alternatives where run = $run)
    join idioms using (idiom_id)
    join verb_labels using (verb_id, label)
    where class = 'subject'
),

all_schemata as (
    select free_schemata.*, round_double(coalesce(count, 0), 6) as count
    from free_schemata left join (select schema_id, sum(count) as count from schema_uses group by all) using (schema_id)
    union all by name
    select
        -idiom_id as schema_id, verb_id, verb, score, 'statistic' as decided_by, []::varchar[] as frames, form as name, count,
        (subjectless or is_impersonal is true) and has_subject_clause is null as subjectless
    from stored_verbs join idioms using (verb_id) left join verbs using (verb_id) left join clausal_idioms using (idiom_id)
    where set_id = $set_id and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
)

select *, row_number() over (partition by verb_id order by schema_id < 0, count desc, name, score)::integer as schema_index
from all_schemata;
