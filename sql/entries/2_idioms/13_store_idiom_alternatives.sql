-- Beside its fixed positions, an idiom has those that a quarter of its uses fill. The note `governs CLAUSE` on its fixed
-- phrase gives a clause (`mieć nadzieję, że`), which shares the position of a phrase that has it as a correlate.
-- Inputs: $run; idiom_lexemes, idiom_dependents, idiom_clauses, clause_notes, scored_idioms, label_classes
-- Outputs: rows of stored_idiom_alternatives
insert into stored_idiom_alternatives
with
dependents as materialized (
    select candidate_id, label_id, class, label, weight
    from (select candidate_id, label_id, sum(weight) as weight from idiom_dependents group by all)
    anti join idiom_lexemes using (candidate_id, label_id)
    join label_classes using (label_id)
    where class != 'subject'
),

notes as materialized (from idiom_clauses join clause_notes using (document_id, sentence, token) where counted),

labels as (
    select candidate_id, class, label, weight from dependents
    union all
    select candidate_id, 'clause', clause, weight from notes where dependent = lexeme_token and not is_correlate
),

correlate_labels as materialized (
    select candidate_id, class, format_correlate(label, clause) as label, sum(notes.weight) as count
    from notes join dependents using (candidate_id, label_id)
    where is_correlate
    group by all
    having count >= 3
),

hosts as (select candidate_id, arg_max(class, (count, class)) as host from correlate_labels group by all),

counts as materialized (
    select candidate_id, if(labels.class = 'clause', coalesce(host, 'clause'), labels.class) as class, label, sum(weight) as count
    from labels left join hosts using (candidate_id)
    group by 1, 2, 3
),

positions as (
    select *, filled_count < 0.6 * idiom_count as optional, row_number() over () as position_id
    from (select candidate_id, class, sum(count) as filled_count from counts group by all)
    join (select candidate_id, count as idiom_count from scored_idioms) using (candidate_id)
    where filled_count >= greatest(4, 0.25 * idiom_count)
)

select $run, candidate_id, position_id, optional, label, null, null, round(count, 4)
from (from counts union all from correlate_labels) join positions using (candidate_id, class)
where count >= greatest(2, 0.05 * filled_count)
union all
select $run, candidate_id, -row_number() over (), false, label, lexeme, form, count
from idiom_lexemes join label_classes using (label_id)
where class != 'subject';
