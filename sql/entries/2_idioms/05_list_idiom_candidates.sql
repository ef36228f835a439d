-- Select the candidate idioms, with the part of their score that the counts give. `substitutability` is high where other
-- heads of the same verb and label share many such slots with this head, as `list` does with `książka`.
-- Inputs: $set_id; collocations, label_classes, stored_words, variable excluded_lexemes
-- Outputs: temp table idiom_candidates
create or replace temp table idiom_candidates as
with
-- A capital marks a name, unless most heads have one, as in German.
head_words as materialized (
    select head_id, word, hash(word) as word_hash, word != lower(word) as has_capital, slot_count
    from stored_words join (select head_id, count(*) as slot_count from collocations group by all) on word_id = head_id
    where set_id = $set_id
),

letter_case as (select sum(slot_count * has_capital::integer) < 0.5 * sum(slot_count) as marks_names from head_words),

lexemes as (
    select head_id
    from head_words, letter_case
    where not (marks_names and has_capital) and not regexp_full_match(word, getvariable('excluded_lexemes')['as_first'])
),

frequent as materialized (from collocations where count >= 6),

-- A much rarer label of the same head is a variant or a parsing error: `zwracać uwagi` beside `zwracać uwagę`.
candidates as materialized (
    select verb_id, label_id, head_id, count,
        0.32 * ln(count / phrase_count) + 0.12 * ln(count / slot_count) + 1.7 * object_share + 0.4 * ln(count) as count_score
    from frequent
    join (select verb_id, head_id, max(count) as max_count from frequent group by all) using (verb_id, head_id)
    join label_classes using (label_id)
    semi join lexemes using (head_id)
    where log_dice >= 7 and count >= 0.25 * max_count and count_score >= -0.2 and class not in ('clause', 'infinitive', 'subject')
),

salient as materialized (
    select verb_id, label_id, head_id
    from collocations join head_words using (head_id)
    qualify row_number() over (partition by verb_id, label_id order by log_dice desc, count desc, word_hash) <= 15
),

degrees as materialized (select head_id, count(*) as degree from salient group by all having degree >= 2),

edges as materialized (select verb_id, label_id, head_id from salient join degrees using (head_id)),

-- The other salient heads of each candidate's slot.
rivals as materialized (
    select verb_id, label_id, own.head_id, other.head_id as other_id
    from (from edges semi join candidates using (verb_id, label_id, head_id)) as own join edges as other using (verb_id, label_id)
    where own.head_id != other.head_id
),

shared_slots as (
    select own.head_id, other.head_id as other_id, count(*) as shared_count
    from (from edges semi join candidates using (head_id)) as own join edges as other using (verb_id, label_id)
    group by all
    having shared_count >= 2
),

substitutes as (
    select verb_id, label_id, rivals.head_id, ln(1 + sum((shared_count - 1) / sqrt(own.degree * other.degree))) as substitutability
    from rivals
    join shared_slots using (head_id, other_id)
    join degrees as own on own.head_id = rivals.head_id
    join degrees as other on other.head_id = other_id
    group by all
)

select row_number() over ()::integer as candidate_id, verb_id, label_id, head_id, count,
    count_score - 2.3 * coalesce(substitutability, 0) as partial_score
from candidates left join substitutes using (verb_id, label_id, head_id)
where partial_score >= -0.2;
