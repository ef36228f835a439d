-- Each shard's cues, summed by the worker that matched it, and the counts of the base set.
-- Outputs: temp table partial_counts
create or replace temp table partial_counts (
    set_id integer, verb_id integer, negated boolean, frame_id integer, subject_id integer, aspect_id integer,
    count double, sure_count integer
);
