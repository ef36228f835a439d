-- List the corpus features that calibration may reweigh for a label.
-- Inputs: calibration_rows, label_features
-- Outputs: rows in the order of row_index
select row_id, fold, item_index, target, weight, residual, variance, logit, lift, log_share
from calibration_rows join label_features using (row_id)
order by row_index;
