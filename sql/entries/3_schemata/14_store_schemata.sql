-- Inputs: $run, $set_id; schemata, stored_counts
-- Outputs: rows of stored_schemata
insert into stored_schemata
with verbs as (select distinct verb_id, verb_count from stored_counts where set_id = $set_id and not negated)

select $run, verb, schema_index, count, count / verb_count, score, decided_by, subjectless, schema_id < 0, frames
from schemata left join verbs using (verb_id);
