-- A run's dictionary entries. `build_entries` replaces a run's rows in every table here.
create table if not exists stored_schemata (
    run varchar, verb varchar, schema_index integer, count double, share double, score double, decided_by varchar,
    subjectless boolean, idiom boolean, frames varchar[]
);

create table if not exists stored_positions (
    run varchar, verb varchar, schema_index integer, position_index integer, function varchar, optional boolean,
    label varchar, lexeme varchar, form varchar, count double
);
