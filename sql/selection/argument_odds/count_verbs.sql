-- Count each verb's occurrences, and store its stem.
-- Inputs: $run; contingency, get_stem
-- Outputs: rows in odds_verbs
insert into odds_verbs
select $run, verb, get_stem(verb), occurrences
from (select verb, round(sum(k_x), 6) as occurrences from contingency where run = $run group by verb);
