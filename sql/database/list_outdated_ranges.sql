-- List the sentences of the shards that have changed.
-- Inputs: $set_id, $retained_keys; stored_shard_ranges
-- Outputs: temp table outdated_ranges
create or replace temp table outdated_ranges as
from stored_shard_ranges where set_id = $set_id and shard_key not in (select unnest($retained_keys::bigint[]));
