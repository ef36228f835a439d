-- Count each verb's labels. A use is discounted if its note lowers the label's prior.
-- Inputs: $run; dependent_classes
-- Outputs: rows in odds_pairs
insert into odds_pairs
select $run, verb, label, round(sum(count * least(prior / label_prior, 1)), 6) from dependent_classes group by verb, label;
