-- Keep the candidates whose form is fixed, that several passages attest, and that are no formulas. `form_score` lacks only
-- the term for the frame, which adds at most 1.7.
-- Inputs: $set_id; idiom_candidates, candidate_heads, stored_words
-- Outputs: temp table fixed_candidates
create or replace temp table fixed_candidates as
with
variants as (select candidate_id, form_id, phrase_length, count(*) as variant_count from candidate_heads group by all),

commonest_variants as materialized (
    select candidate_id, max(variant_count) as variant_count, arg_max(word, (variant_count, word)) as form
    from stored_words
    join (from variants join idiom_candidates using (candidate_id) where variant_count >= 0.5 * count) on word_id = form_id
    where set_id = $set_id
    group by all
),

passages as (
    select candidate_id, count(*) as passage_count
    from (select distinct candidate_id, document_id, sentence // 200 from candidate_heads join commonest_variants using (candidate_id))
    group by all
),

-- A formula repeats as a whole sentence, so its predicate keeps its token index. `repetition` is the probability that
-- two uses have the same index, and `usual_repetition` is that for any two candidates' uses.
indices as materialized (select candidate_id, token, count(*)::double as count from candidate_heads group by all),

repetitions as (select candidate_id, sum(count * (count - 1)) / sum(count) / (sum(count) - 1) as repetition from indices group by all),

corpus as (
    select sum(count * count) / pow(sum(count), 2) as usual_repetition
    from (select token, sum(count) as count from indices group by all)
)

select candidate_id, verb_id, label_id, head_id, form, count,
    partial_score + 1.4 * ln(passage_count / count) + variant_count / count - 1.62 as form_score
from idiom_candidates
join commonest_variants using (candidate_id)
join passages using (candidate_id)
join repetitions using (candidate_id)
cross join corpus
where passage_count >= 4 and form_score >= -1.7 and repetition <= greatest(0.25, 4 * usual_repetition);
