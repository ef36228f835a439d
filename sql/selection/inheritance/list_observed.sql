-- List the observed counts. A `verb_key` identifies one verb in one polarity.
-- Inputs: $run; stored_counts, stored_frames
-- Outputs: temp table inheritance_observed
create or replace temp table inheritance_observed as
select verb_id * 2 + negated::integer as verb_key, frame, len(labels_of(frame)) as size, pair_count as count, verb_count
from stored_counts join stored_frames using (set_id, frame_id) join stored_runs using (set_id)
where run = $run;
