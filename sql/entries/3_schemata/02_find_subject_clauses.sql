-- A clause is a verb's subject if, in most of its uses, another subject is under half as common as without the clause:
-- `wynika z tego, że…` beside `wniosek wynika z tego`.
-- Inputs: $set_id; free_uses, frame_labels, label_classes, stored_frames
-- Outputs: temp table subject_clauses
create or replace temp table subject_clauses as
with
frames as materialized (select frame_id, frame from stored_frames where set_id = $set_id),

remainders as materialized (
    select frames.frame_id, label_id, remainder.frame_id as remainder_id
    from frame_labels
    join label_classes using (label_id)
    join frames using (frame_id)
    left join frames as remainder on remainder.frame = without_label(frames.frame, label)
    where class = 'clause'
),

clause_verbs as (
    select verb_id from free_uses join (select distinct frame_id from remainders) using (frame_id) group by all having sum(count) >= 8
),

compared_frames as (select frame_id from remainders union select remainder_id from remainders),

counts as materialized (
    select verb_id, frame_id, sum(count) as count, sum(if(subject_index = 0, 0, count)) as subject_count
    from free_uses join clause_verbs using (verb_id) join compared_frames using (frame_id)
    where subject_index is not null
    group by all
)

select clause.verb_id, label_id
from counts as clause
join remainders using (frame_id)
left join counts as remainder on remainder.verb_id = clause.verb_id and remainder.frame_id = remainder_id
group by all
having sum(clause.count) filter (
    clause.subject_count / clause.count < 0.45 * remainder.subject_count / remainder.count
    and remainder.subject_count > 0.3 * remainder.count
) >= greatest(8, 0.6 * sum(clause.count));
