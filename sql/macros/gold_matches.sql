-- For the rows of the table `frames` (run, verb, frame): the gold frames that each fills, or is a part of.
create or replace macro gold_matches(frames) as table
with
predictions as (select run, 'frames' as measure, verb, frame as item from query_table(frames)),

predicted_labels as (from with_labels('predictions')),

gold_items as (
    from dictionary_items semi join (from dictionaries where is_gold) using (run, dictionary) where measure = 'frames'
)

select run, dictionary as gold, verb, item as frame, dictionary_item as gold_frame, fills
from item_matches('predicted_labels', 'gold_items');
