-- Store the probability that each label is an argument of its verb.
-- Inputs: $run, $statistic; model_pairs, label_estimates, model_verbs, model_labels
-- Outputs: rows in label_verdicts
insert into label_verdicts by name
select $run as run, $statistic as statistic, verb, label, round(count, 3) as count, round(sure_count, 3) as sure,
    round(logistic(logit), 3) as score, score >= 0.3 as accepted
from model_pairs
join label_estimates using (row_id)
join model_verbs using (verb_id)
join model_labels using (label_id);
