-- Present the treebank's dependents as the input of selection/argument_odds.
-- Inputs: treebank_names, treebank_dependents
-- Outputs: temp tables odds_names, odds_dependents
create or replace temp table odds_names as from treebank_names;
create or replace temp table odds_dependents as
select *, (document_id, sentence, token) as cue, dependent - token as distance from treebank_dependents;
