-- Each predicate's schemata, from the commonest, with its idioms last. `frames` lists the accepted frames that one merges.
create or replace view entry_schemata as
from stored_schemata order by run, verb, schema_index;
