-- List the distinct labels of each observed frame.
-- Inputs: $set_id; stored_frames, label_classes
-- Outputs: temp table frame_labels
create or replace temp table frame_labels as
select frame_id, label_id
from (select frame_id, unnest(list_distinct(labels_of(frame))) as label from stored_frames where set_id = $set_id)
join label_classes using (label);
