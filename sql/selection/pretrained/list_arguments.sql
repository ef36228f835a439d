-- Give each verb's possible arguments one bit each, the likeliest first, so that a frame is a bit mask. Bit 0 is
-- reserved for the subject. A verb's arguments have consecutive ids, so that a bit gives its id. The id 0 is no label.
-- `label_bit` is 0 for a label that gets no bit.
-- Inputs: label_logits, model_labels
-- Outputs: model_arguments
create or replace temp table model_arguments as
with
numbered as materialized (
    select row_number() over (order by verb_id, logit desc, label_rank)::integer as argument_id, row_id, verb_id, label_id, count, logit
    from (from label_logits where is_possible) join model_labels using (label_id)
),

offsets as (select verb_id, min(argument_id) - 1 as argument_offset from numbered group by verb_id)

select *, if(argument_id - argument_offset < 62, 1::bigint << (argument_id - argument_offset), 0) as label_bit,
    label_probability(logit) as probability
from numbered join offsets using (verb_id)
union all by name
select 0 as argument_id, 0 as row_id, 0 as label_bit, 0 as logit, 0 as probability;
