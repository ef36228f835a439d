-- List the items that each measure expects. A frame with a position that no label in scope fills is omitted, but its
-- other positions still count for `arguments`.
-- Inputs: $run; dictionary_frames, dictionary_positions, dictionary_slots
-- Outputs: rows in dictionary_items
insert into dictionary_items
with
entries as materialized (select dictionary, verb, frame from dictionary_frames where run = $run),

frames as materialized (select distinct dictionary, frame from entries),

positions as materialized (select dictionary, frame, unnest(labels_of(frame)) as position from frames),

slots as materialized (select dictionary, measure, name, slot from dictionary_slots where run = $run),

items as (
    select dictionary, measure, frame, frame_of(list(slot)) as item
    from positions join slots using (dictionary)
    where name = position and measure != 'arguments'
    group by dictionary, measure, frame
    having count(*) = len(labels_of(frame))
    union all
    select dictionary, measure, frame, frame
    from frames cross join measures
    where frame = '<empty>' and measure != 'arguments'
    union all
    select dictionary, measure, frame, slot
    from positions join dictionary_positions using (dictionary, position) join slots using (dictionary)
    where run = $run and name = argument and measure = 'arguments'
)

select $run, * from (select distinct dictionary, measure, verb, item from entries join items using (dictionary, frame));
