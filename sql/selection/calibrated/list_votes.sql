-- For each claim, list the residuals of the same label or frame under the verb's neighbors.
-- Inputs: calibration_rows, verb_neighbors
-- Outputs: rows of row_index, neighbor_fold, residual, variance, and the kernels
with
voters as (select verb_id as neighbor_id, item_index, residual, variance from calibration_rows where vote_weight > 0),

-- Materialized, or the planner could join the claims with the voters on item_index alone.
queries as materialized (from (select row_index, verb_id, item_index from calibration_rows) join verb_neighbors using (verb_id))

select row_index, neighbor_fold, residual::float, variance::float, columns('_kernel$')
from queries join voters using (neighbor_id, item_index);
