-- Look up each claim, a label or a frame as $measure says, in $dictionaries. The `status` is
--   listed    the commonest claim that fills an item of the verb's entry
--   variant   another one that fills it, as a second preposition fills a position of place
--   subframe  a part of a listed frame
--   unlisted  none of these
-- The dictionaries' styles differ, so a later one is used only while the earlier ones have fewer than 500 of the verbs.
-- A claim has no status if no dictionary uses one of its labels, unless the rules take that label for an adjunct.
-- Inputs: $run, $measure, $dictionaries; model_claims, model_verbs, model_labels, dictionary_items, dictionary_slots
-- Outputs: model_targets
create or replace temp table model_targets as
with
all_items as materialized (
    select *, list_position($dictionaries, dictionary) as precedence
    from dictionary_items semi join model_verbs using (verb)
    where run = $run and measure = $measure and precedence is not null
),

entries as (select verb, min(precedence) as precedence from all_items group by verb),

sources as (from entries qualify rank() over (order by precedence) <= 500),

items as materialized (from all_items semi join sources using (verb, precedence)),

item_counts as (select verb, count(*) as item_count from items group by verb),

known_labels as (
    select unnest(labels) as label from dictionary_slots where run = $run and list_contains($dictionaries, dictionary)
    union
    select label from model_labels where prior <= 0.05
),

unknown_items as (
    select item
    from (select item, unnest(labels_of(item)) as label from (select distinct item from model_claims))
    anti join known_labels using (label)
),

claims as materialized (
    select $run as run, $measure as measure, row_id, verb_id, verb, item, round(count, 4) as count, item_count
    from model_claims
    join model_verbs using (verb_id)
    join item_counts using (verb)
    anti join unknown_items using (item)
),

labeled_claims as materialized (from with_labels('claims')),

matches as (
    select row_id, fills,
        fills and row_number() over (partition by verb, dictionary_item, fills order by count desc, item) = 1 as is_first
    from item_matches('labeled_claims', 'items') join claims using (verb, item)
),

statuses as (
    select row_id, case when bool_or(is_first) then 'listed' when bool_or(fills) then 'variant' else 'subframe' end as status
    from matches
    group by row_id
)

select row_id, verb_id, item, item_count, coalesce(status, 'unlisted') as status
from claims left join statuses using (row_id);
