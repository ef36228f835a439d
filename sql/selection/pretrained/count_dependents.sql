-- Count the dependents by verb, label and note, with their positions relative to the verb.
-- Inputs: $set_id; stored_arguments
-- Outputs: model_dependents
create or replace temp table model_dependents as
select verb_id, label_id, coalesce(note_id, -1) as note_id,  -- a null key would slow the grouping by a fifth
    sum(weight) as count, sum((weight = 1)::float) as unshared_count,
    sum(weight * (dependent < token)::float) as fronted_count,
    sum(weight * (dependent - token between 1 and 2)::float) as adjacent_count,
    sum(weight * ln(greatest(abs(dependent - token), 1))) as distance_sum
from stored_arguments
where set_id = $set_id and counted and not negated
group by all;
