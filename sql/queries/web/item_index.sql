-- Every frame and label, with the number of verbs that accept it (`count`) and that have it, the most accepted first.
with
frames as materialized (select frame_id, frame from stored_frames semi join (from stored_runs where run = $run) using (set_id)),

frame_labels as materialized (
    select frame_id, label, dense_rank() over (order by label)::integer as label_index
    from (select frame_id, unnest(list_distinct(labels_of(frame))) as label from frames)
),

observed as not materialized (
    from stored_counts where set_id = (select set_id from stored_runs where run = $run) and not negated
),

frame_counts as materialized (select frame_id, count(*) as verb_count, sum(pair_count) as observed from observed group by all),

label_verb_counts as (
    select label_index, count(*) as verb_count
    from (select distinct verb_id, label_index from observed join frame_labels using (frame_id))
    group by all
),

accepted as materialized (select verb, frame from stored_lexicon where run = $run),

counts as (
    select 'frames' as item_type, frame as name, verb_count, observed from frame_counts join frames using (frame_id)
    union all by name
    select 'labels' as item_type, label as name, min(label_verb_counts.verb_count) as verb_count, sum(observed) as observed
    from frame_labels join frame_counts using (frame_id) join label_verb_counts using (label_index)
    group by all
    union all by name
    select 'frames' as item_type, frame as name, count(*) as count from accepted group by all
    union all by name
    select 'labels' as item_type, name, count(distinct verb) as count
    from (select verb, unnest(labels_of(frame)) as name from accepted) group by all
)

select item_type, name, round(coalesce(max(columns(* exclude (item_type, name))), 0), 3)
from counts
group by item_type, name
order by item_type, count desc, verb_count desc, name;
