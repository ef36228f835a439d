-- List the frame network's sparse inputs: the option `subframes`, the frame, and its labels.
-- Inputs: $subframes; model_frames
-- Outputs: frame_indicators
create or replace temp table frame_indicators as
select 'item_id' as key, item_id as id, 1::double as value, unnest(list_concat(
    ['option subframes = ' || $subframes, 'frame ' || frame],
    list_transform(labels_of(frame), lambda label: 'label ' || label)
)) as feature
from model_frames;
