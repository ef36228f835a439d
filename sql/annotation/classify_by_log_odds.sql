-- Classify a dependent as an argument if its log odds are positive.
-- Inputs: $statistic; dependent_log_odds
-- Outputs: rows in treebank_predictions
insert into treebank_predictions
select $statistic, document_id, sentence, token, dependent, label, head, note, counted, verb, log_odds > 0
from dependent_log_odds;
