-- List the corpus features that calibration may reweigh for a frame.
-- Inputs: calibration_rows, frame_features
-- Outputs: rows in the order of row_index
select row_id, fold, item_index, target, weight, residual, variance, logit,
    min_logit, is_empty, has_one_label, superframe_likely, log_full_share
from calibration_rows join frame_features using (row_id)
order by row_index;
