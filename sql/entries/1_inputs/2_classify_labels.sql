-- Give each label its class by `map position`. A label that the map lacks is a class of its own, marked with `=`.
-- A label that only a decision names gets a negative id.
-- Inputs: $run, $set_id; lexicon_frames, stored_labels, stored_counts, stored_frames
-- Outputs: temp table label_classes
create or replace temp table label_classes as
with
observed as (
    select generate_subscripts(labels, 1) - 1 as label_id, unnest(labels) as label from stored_labels where set_id = $set_id
),

accepted as (select distinct unnest(labels_of(frame)) as label from (select distinct frame from lexicon_frames)),

counts as (
    select label, round(sum(frame_count), 6) as label_count
    from (
        select unnest(labels_of(frame)) as label, frame_count
        from (select frame_id, max(frame_count) as frame_count from stored_counts where set_id = $set_id group by all)
        join stored_frames using (frame_id)
        where set_id = $set_id
    )
    group by label
)

select
    coalesce(label_id, -row_number() over (order by label))::integer as label_id, label, label_count,
    coalesce(mapped($run, 'position', label), '=' || label) as class
from observed full join accepted using (label) left join counts using (label);
