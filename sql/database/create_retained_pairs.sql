-- The verbs and frames whose examples an incremental run has not changed.
-- Outputs: temp table retained_pairs
create or replace temp table retained_pairs (set_id integer, verb_id integer, negated boolean, frame_id integer);
