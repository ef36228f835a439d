-- The alternatives of each position of each schema. `lexeme` and `form` are null unless the head is fixed.
create or replace view entry_positions as
from stored_positions order by run, verb, schema_index, position_index, count desc, label;
