-- List the labels that each clause loses. A label stays if another dependent of the same clause has it.
-- Inputs: $set_id; stored_arguments, noted_adjuncts
-- Outputs: label_removals
create or replace temp table label_removals as
with removed_labels as (
    select document_id, sentence, token, label_id, label_bit, adjunct_count
    from stored_arguments join noted_adjuncts using (document_id, sentence, token, label_id)
    where set_id = $set_id and counted and not negated
    group by all
    having count(*) = adjunct_count
)

select document_id, sentence, token, bit_or(label_bit) as removed_bits from removed_labels group by all;
