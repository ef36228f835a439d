-- Count the uses that are in no idiom. Rows are not summed yet, so an idiom's uses are negative rows. `subject_index`
-- is null where a use shows nothing about its subject. If the rules put subjects in frames, a frame without one has none.
-- Inputs: $run, $set_id; stored_feature_counts, stored_idiom_uses, frame_labels, label_classes, lexicon_frames, subjects
-- Outputs: temp table free_uses
create or replace temp table free_uses as
with
counts as (
    select verb_id, frame_id, subject_id, count from stored_feature_counts where set_id = $set_id
    union all
    select verb_id, frame_id, subject_id, -count from stored_idiom_uses where run = $run
),

subject_labels as materialized (from label_classes join subjects using (label_id) where class = 'subject'),

frame_subjects as (
    select frame_id, min(subject_index) as label_index from frame_labels join subject_labels using (label_id) group by all
)

select verb_id, frame_id, coalesce(label_index, subject_index, (select 0 from subject_labels limit 1)) as subject_index, counts.count
from counts
join (select distinct verb_id from lexicon_frames) using (verb_id)
left join frame_subjects using (frame_id)
left join (from subjects where subject_id is not null) using (subject_id);
