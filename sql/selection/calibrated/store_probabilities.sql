-- Store the calibrated probability of each frame that came into question.
-- Inputs: $run, $statistic; calibrated_logits, model_candidates, model_frames, model_verbs
-- Outputs: rows in frame_probabilities
insert into frame_probabilities
select $run, $statistic, verb, if(has_subject, frame_with_subject, frame), round(logistic(logit), 3)
from calibrated_logits join model_candidates using (row_id) join model_frames using (frame_key) join model_verbs using (verb_id)
where network = 'frame';
