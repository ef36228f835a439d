-- Put each label of each accepted frame in a position, which is its class. A frame's second label of one class opens
-- the position `class#2`. A subject clause that no accepted frame has gets a row with no `frame_index`.
-- Sets of a verb's labels and positions are bit masks, in which those past the 62 commonest share a bit. The subject has none.
-- Inputs: lexicon_frames, label_classes, subject_clauses
-- Outputs: temp table frame_arguments
create or replace temp table frame_arguments as
with
labels as (
    select verb_id, frame_index, label_id, label, count, if(is_subject, 'subject', class) as class
    from (select *, unnest(labels_of(frame)) as label from lexicon_frames)
    join label_classes using (label)
    left join (select *, true as is_subject from subject_clauses) using (verb_id, label_id)
    union all
    select verb_id, null, label_id, label, 0, 'subject' from subject_clauses join label_classes using (label_id)
),

-- Different subject labels are alternatives, but a repeated one is a predicative.
numbered as (
    select *, row_number() over (partition by verb_id, frame_index, class, if(class = 'subject', label, null) order by label) as ordinal
    from labels
),

arguments as materialized (
    select *, if(ordinal = 1, class, class || '#' || ordinal) as position from numbered
),

label_bits as (
    select verb_id, label_id,
        1::bigint << least(row_number() over (partition by verb_id order by round_double(sum(count), 6) desc, label) - 1, 62) as label_bit
    from arguments
    group by verb_id, label_id, label
),

position_bits as (
    select verb_id, position,
        1::bigint << least(row_number() over (partition by verb_id order by round_double(sum(count), 6) desc, position) - 1, 62) as position_bit
    from arguments
    where position != 'subject'
    group by verb_id, position
)

select
    verb_id, frame_index, label_id, label, class, position, label_bit,
    coalesce(own.position_bit, 0) as position_bit, coalesce(first.position_bit, 0) as class_bit
from arguments
join label_bits using (verb_id, label_id)
left join position_bits as own using (verb_id, position)
left join (select verb_id, position as class, position_bit from position_bits) as first using (verb_id, class);
