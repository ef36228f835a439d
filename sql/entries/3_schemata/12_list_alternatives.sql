-- List the alternatives of each position. Except in an idiom, they are the labels that the schema's accepted
-- frames, or two of its uses, show there. A position is optional if an accepted frame of the schema lacks it, or 40% of the uses do.
-- Inputs: $run; stored_idiom_alternatives, merged_frames, frame_arguments, schema_uses, verb_labels, correlates, schemata
-- Outputs: temp table alternatives, in which `position_id` is 0 for the subject
create or replace temp table alternatives as
with
hosts as materialized (
    select schema_id, verb_id, clause_bit, if(host_bit = 0, clause_bit, host_bit) as clause_position,
        bit_and(position_mask | if(position_mask & clause_bit != 0, host_bit, 0)) as obligatory_mask
    from merged_frames
    group by all
),

evidence as (
    select schema_id, label_id, label, class_bit as position_bit, count, false as is_accepted
    from schema_uses join verb_labels using (verb_id)
    where label_mask & label_bit != 0 and (class_bit != 0 or schema_id not in (select schema_id from schemata where subjectless))
    union all
    select schema_id, label_id, label, position_bit, 0, true from frame_arguments join merged_frames using (frame_index)
),

labels as materialized (
    select schema_id, verb_id, if(position_bit = clause_bit and clause_bit != 0, clause_position, position_bit) as position_id,
        label_id, label, obligatory_mask, round_double(sum(count), 6) as count
    from evidence join hosts using (schema_id)
    group by all
    having bool_or(is_accepted) or round_double(sum(count), 6) >= 2
),

positions as (
    select schema_id, position_id,
        position_id != 0 and (obligatory_mask & position_id = 0 or filled_count between 1e-9 and 0.6 * count) as optional
    from (select schema_id, position_id, obligatory_mask, sum(count) as filled_count from labels group by all)
    join schemata using (schema_id)
),

-- A correlate is listed in the schema where its phrase is commonest.
correlate_labels as (
    select schema_id, position_id, format_correlate(label, clause) as label, correlates.count
    from labels join correlates using (verb_id, label_id)
    qualify rank() over (partition by verb_id, label_id order by labels.count desc, schema_id, position_id) = 1
        and correlates.count >= greatest(3, 0.02 * labels.count)
)

select schema_id, position_id, optional, label, null::varchar as lexeme, null::varchar as form, count
from (select schema_id, position_id, label, count from labels union all from correlate_labels)
join positions using (schema_id, position_id)
union all
select schema_id, if(class = 'subject' and lexeme is null, 0, position_id), optional and class is distinct from 'subject',
    label, lexeme, form, stored_idiom_alternatives.count
from stored_idiom_alternatives join schemata on schema_id = -idiom_id left join verb_labels using (verb_id, label)
where run = $run;
