-- A schema has its commonest subject, and any other that makes up a tenth of its subjects. If no use shows one, as with
-- infinitives, it has the run's commonest subject.
-- Inputs: $run; schema_uses, stored_idiom_uses, subjects, schemata
-- Outputs: rows of alternatives
insert into alternatives
with
uses as (
    select schema_id, subject_index, count from schema_uses
    union all
    select -idiom_id, subject_index, uses.count from stored_idiom_uses as uses join subjects using (subject_id) where run = $run
),

counts as materialized (select schema_id, subject_index, round_double(sum(count), 6) as count from uses where subject_index > 0 group by all),

totals as (select schema_id, max(count) as max_count, sum(count) as total_count from counts group by all),

default_subject as (select subject_index from subjects where subject_index > 0 and count is not null order by count desc, subject limit 1),

chosen as (
    select schema_id, subject_index, count
    from counts join totals using (schema_id)
    where count = max_count or count >= greatest(3, 0.1 * total_count)
    union all
    select schema_id, subject_index, 0 from (from schemata anti join totals using (schema_id)), default_subject
)

select schema_id, 0, false, label, null, null, count
from chosen
join (select distinct subject_index, subject as label from subjects) using (subject_index)
join (select schema_id from schemata where not subjectless) using (schema_id)
anti join (from alternatives where position_id = 0) using (schema_id, label);
