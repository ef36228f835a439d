-- Sum each verb's possible arguments.
-- Inputs: model_verbs, model_arguments
-- Outputs: argument_sums
create or replace temp table argument_sums as
with sums as (
    select verb_id, min(argument_offset) as argument_offset, sum(probability) as argument_count, max(logit) as best_logit
    from model_arguments
    where label_bit > 0
    group by verb_id
)

select verb_id, coalesce(argument_offset, 0) as argument_offset, coalesce(argument_count, 0) as argument_count,
    coalesce(best_logit, -3) as best_logit
from model_verbs left join sums using (verb_id);
