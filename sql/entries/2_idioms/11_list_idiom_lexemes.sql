-- List the fixed positions of each idiom. A second head that stands in 70% of the uses is fixed too (`zdawać sobie sprawę`).
-- Of two candidates that fix the same heads, the commoner one is the idiom.
-- Inputs: $set_id; scored_idioms, idiom_dependents, stored_words, variable excluded_lexemes
-- Outputs: temp table idiom_lexemes
create or replace temp table idiom_lexemes as
with
forms as materialized (
    select candidate_id, label_id, head_id, form_id, count(*) as form_count
    from idiom_dependents
    where has_head and weight = 1
    group by all
),

fixed_heads as (
    select candidate_id, forms.label_id, forms.head_id, sum(form_count) as count
    from forms join scored_idioms using (candidate_id)
    group by all
    having sum(form_count) >= 0.7 * min(scored_idioms.count)
),

fixed_forms as materialized (from forms join fixed_heads using (candidate_id, label_id, head_id)),

words as materialized (
    select word_id, word
    from stored_words semi join (select unnest([head_id, form_id]) as word_id from fixed_forms) using (word_id)
    where set_id = $set_id
),

lexemes as materialized (
    select candidate_id, label_id, head_id, lemmas.word as lexeme, count, arg_max(forms.word, (form_count, forms.word)) as form
    from fixed_forms join words as lemmas on lemmas.word_id = head_id join words as forms on forms.word_id = form_id
    where not regexp_full_match(lemmas.word, getvariable('excluded_lexemes')['as_second'])
    group by all
),

idioms as (
    select candidate_id
    from scored_idioms
    join (select candidate_id, list_sort(list([label_id, head_id])) as lexeme_ids from lexemes group by all) using (candidate_id)
    qualify row_number() over (partition by verb_id, lexeme_ids order by count desc, score desc, form) = 1
)

select candidate_id, label_id, lexeme, form, count from lexemes semi join idioms using (candidate_id);
