-- Turn the statuses into weighted training examples. Each verb has about the same total weight, as in the evaluation.
-- A subframe is wrong only by the measure of whole frames, where it has $subframe_weight.
-- Inputs: $run, $subframe_weight; model_targets, model_verbs, scoped_labels
-- Outputs: model_examples
create or replace temp table model_examples as
with unscoped_items as (
    select distinct item, true as is_unscoped
    from (select item, unnest(labels_of(item)) as label from (select distinct item from model_targets where status = 'subframe'))
    anti join (select label from scoped_labels where run = $run and measure = 'frames-np-pp') using (label)
)

select row_id, verb_id, item, status, status in ('listed', 'variant') as target,
    verb_weight * 6 / (item_count + 3) * case
        when status = 'variant' then 0.07
        when status = 'subframe' then if(is_unscoped, 0.04, $subframe_weight)
        else 1
    end as weight
from model_targets join model_verbs using (verb_id) left join unscoped_items using (item);
