-- Pair each frame that is calibrated with the model_pairs row of each of its labels.
-- Inputs: calibration_rows, candidate_members, model_arguments
-- Outputs: rows of row_index, label_row_id
select row_index, model_arguments.row_id as label_row_id
from calibration_rows
join candidate_members using (row_id)
join model_arguments using (argument_id);
