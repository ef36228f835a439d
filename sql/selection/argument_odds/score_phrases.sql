-- Compute the phrase term of the log odds.
-- Inputs: $run, $phrase; odds_phrases, odds_names
-- Outputs: temp table phrase_log_odds
create or replace temp table phrase_log_odds as
select verbs.id as verb_id, labels.id as label_id, head, $phrase * share as phrase_term
from odds_phrases
join odds_names as verbs on verbs.name_type = 'verb' and verbs.name = verb
join odds_names as labels on labels.name_type = 'label' and labels.name = label
where run = $run;
