-- Compute each label's rate over all verbs.
-- Inputs: $run; odds_pairs, odds_verbs
-- Outputs: rows in odds_labels
insert into odds_labels
select $run, label, round(sum(uses), 6) / (select round(sum(occurrences), 6) from odds_verbs where run = $run)
from odds_pairs
where run = $run
group by label;
