-- List the claims to calibrate, with their examples. `residual` is the error of the pretrained probability, and
-- `variance` its expected square. Claims that are far too unlikely to be accepted keep their logit.
-- Inputs: $estimates, the name of a table; model_claims, model_examples, verb_folds
-- Outputs: calibration_rows
create or replace temp table calibration_rows as
with
items as (select item, row_number() over (order by item) - 1 as item_index from (select distinct item from model_claims)),

claims as (
    select row_id, verb_id, item_index, logit, status, coalesce(target, false) as target, coalesce(weight, 0) as weight
    from model_claims
    join query_table($estimates) using (row_id)
    join items using (item)
    left join (select row_id, status, target, weight from model_examples) using (row_id)
    where logit > -4 or target
)

select row_number() over (order by verb_rank, item_index)::integer - 1 as row_index, row_id, verb_id, fold, logit,
    item_index::integer as item_index, target, weight,
    case when status = 'subframe' then 0.2 when status is not null then 1 else 0 end::double as vote_weight,
    vote_weight * (target::integer - logistic(logit)) as residual,
    vote_weight * (logistic(logit) * (1 - logistic(logit)) + 0.02) as variance
from claims join verb_folds using (verb_id);
