-- List the observed and dictionary labels that each measure evaluates.
-- Inputs: $run, $set_id, $scope, $whole_frame_scope; stored_frames, dictionary_positions
-- Outputs: rows in scoped_labels
insert into scoped_labels
with
labels as (
    select unnest(labels_of(frame)) as label from stored_frames where set_id = $set_id
    union
    select unnest(labels) from dictionary_positions where run = $run
)

select $run, measure, label
from labels cross join measures
where regexp_full_match(label, $scope) and (measure != 'frames-np-pp' or regexp_full_match(label, $whole_frame_scope));
