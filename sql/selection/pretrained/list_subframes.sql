-- List the parts of each mask that have up to three labels.
-- Inputs: model_uses, model_arguments
-- Outputs: subframes
create or replace temp table subframes as
with
masks as materialized (select distinct mask from model_uses),

bits as materialized (
    select mask, label_bit from masks join (select distinct label_bit from model_arguments) on mask & label_bit > 0
),

pairs as materialized (
    select mask, low.label_bit | high.label_bit as part, high.label_bit as top_bit
    from bits as low join bits as high using (mask)
    where low.label_bit < high.label_bit
)

select mask, 0::bigint as part from masks
union all
select mask, label_bit from bits
union all
select mask, part from pairs
union all
select mask, part | label_bit from pairs join bits using (mask) where top_bit < label_bit;
