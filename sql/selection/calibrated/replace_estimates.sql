-- Replace the pretrained logits with the calibrated ones.
-- Inputs: calibrated_logits, label_estimates, frame_estimates
-- Outputs: label_estimates, frame_estimates
update label_estimates set logit = calibrated.logit
from calibrated_logits as calibrated
where network = 'label' and calibrated.row_id = label_estimates.row_id;

update frame_estimates set logit = calibrated.logit
from calibrated_logits as calibrated
where network = 'frame' and calibrated.row_id = frame_estimates.row_id;
