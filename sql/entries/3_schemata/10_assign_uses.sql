-- Assign each use to the schema of its frame or, if that is not accepted, to the commonest schema with all its positions.
-- Inputs: merged_frames, projected_uses
-- Outputs: temp table schema_uses
create or replace temp table schema_uses as
with
exact as materialized (select verb_id, label_mask, min(schema_id) as schema_id from merged_frames group by all),

schemata as (
    select verb_id, schema_id, schema_mask, round_double(sum(count), 6) as schema_count from merged_frames group by all
),

partial as (
    select verb_id, label_mask, arg_max(schema_id, (schema_count, schema_id)) as schema_id
    from (select distinct verb_id, label_mask, position_mask from projected_uses anti join exact using (verb_id, label_mask))
    join schemata using (verb_id)
    where position_mask != 0 and position_mask & ~schema_mask = 0
    group by all
)

from projected_uses join (from exact union all from partial) using (verb_id, label_mask);
