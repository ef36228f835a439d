-- Give each verb its fold in cross-validation, which is the same in every corpus, and its alphabetical rank.
-- Inputs: $fold_count; model_verbs
-- Outputs: verb_folds
create or replace temp table verb_folds as
select verb_id, (md5_number_lower(split_part(verb, ' ', 1)) % $fold_count)::integer as fold,
    row_number() over (order by verb) as verb_rank
from model_verbs;
