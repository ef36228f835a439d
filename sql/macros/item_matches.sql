-- Pairs of a predicted item and a dictionary item of the same verb, where each predicted position has a slot of its own
-- in the dictionary's. `fills` says that no slot is left over; otherwise the prediction is a part.
-- `predictions` names a table of (run, measure, verb, item, position, label), with a row for each label that may stand in
-- each position, and `items` a table of rows of `dictionary_items`.
create or replace macro item_matches(predictions, items) as table
with
slot_labels as (select run, dictionary, measure, slot, unnest(labels) as label from dictionary_slots where name = slot),

slots as (
    select run, dictionary, measure, verb, item as dictionary_item, len(labels_of(item)) as slot_count,
        unnest(labels_of(item)) as slot, generate_subscripts(labels_of(item), 1) as slot_number
    from query_table(items)
),

-- Materialized, or the planner would join the predictions on the verb alone.
slot_bits as materialized (
    select run, dictionary, measure, verb, dictionary_item, slot_count, label, 1 << (slot_number - 1) as slot_bit
    from slots join slot_labels using (run, dictionary, measure, slot)
),

pairs as (
    select run, dictionary, measure, verb, item, dictionary_item, slot_count,
        -- a link is a position's bit, above its slot's 16 bits
        list((1::bigint << (position + 15)) | slot_bit) as links,
        bit_count(bit_or(1 << (position - 1))) as linked_positions,
        bit_count(bit_or(slot_bit)) as linked_slots
    from query_table(predictions) join slot_bits using (run, measure, verb, label)
    where position <= slot_count
    group by all
)

-- Hall's theorem: the positions can be matched if every set of them is linked to at least as many slots.
-- DuckDB 1.4.0 cannot bind a nested lambda inside a macro such as list_bit_or, hence list_aggregate.
select run, dictionary, measure, verb, item, dictionary_item, linked_positions = slot_count as fills
from pairs
where case
    when linked_positions < len(labels_of(item)) or linked_slots < linked_positions then false
    when linked_positions <= 2 or len(links) = linked_slots then true
    else list_bool_and(list_transform(
        range(1, 1 << linked_positions::integer),
        lambda position_mask: bit_count(position_mask)
            <= bit_count(list_aggregate(list_filter(links, lambda link: (link >> 16) & position_mask > 0), 'bit_or') & 65535)
    ))
end
union all
select run, dictionary, measure, verb, prediction.item, dictionary_entry.item, dictionary_entry.item = '<empty>'
from query_table(predictions) as prediction join query_table(items) as dictionary_entry using (run, measure, verb)
where prediction.item = '<empty>';
