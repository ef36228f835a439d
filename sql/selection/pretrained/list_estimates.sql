-- Give the networks' outputs the form that score_candidates.sql reads. `calibrated` updates both tables.
-- Inputs: label_logits, network_logits
-- Outputs: label_estimates, frame_estimates
create or replace temp table label_estimates as select row_id, logit from label_logits;
create or replace temp table frame_estimates as select row_id, logit from network_logits;
