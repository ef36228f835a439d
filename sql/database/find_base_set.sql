-- The observation set of $run, if it has the grammar $grammar_key and no other run uses it.
-- Inputs: $run, $grammar_key; stored_set_digests, stored_runs
-- Outputs: at most one row of stored_set_digests
from stored_set_digests
where grammar_key = $grammar_key and set_id in (select set_id from stored_runs group by set_id having list(run) = [$run]);
