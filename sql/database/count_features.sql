-- Store the sums of the affirmative cues by verb, frame, subject and aspect.
-- Inputs: $set_id; summed_counts
-- Outputs: rows of stored_feature_counts
insert into stored_feature_counts
select $set_id, verb_id, frame_id, subject_id, aspect_id, round_double(count, 6)
from summed_counts
where not negated and round_double(count, 6) > 0;
