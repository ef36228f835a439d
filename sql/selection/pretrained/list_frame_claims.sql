-- List the frames that list_targets.sql looks up.
-- Inputs: model_candidates, model_frames
-- Outputs: the view model_claims
create or replace temp view model_claims as
select row_id, verb_id, frame as item, total as count from model_candidates join model_frames using (frame_key);
