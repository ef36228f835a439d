-- A run's scores for arguments against adjuncts, in each marked treebank.
select gold, dependents as dependent_count, statistic, selected, precision, recall, f, unknown as unknown_percent
from treebank_evaluation
where run = $run;
