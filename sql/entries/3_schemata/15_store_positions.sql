-- Number the positions: the subject, the fixed ones, then the others by their labels' frequency in the run, clauses last.
-- Inputs: $run; alternatives, schemata, label_classes
-- Outputs: rows of stored_positions
insert into stored_positions
with positions as (
    select schema_id, position_id, row_number() over (
        partition by schema_id
        order by position_id != 0, position_id > 0, bool_and(class = 'clause'), max(label_count) desc, min(label), min(lexeme), position_id
    ) as position_index
    from alternatives left join label_classes using (label)
    group by schema_id, position_id
)

select $run, verb, schema_index, position_index, if(position_id = 0, 'subj', null), optional, label, lexeme, form, alternatives.count
from alternatives join positions using (schema_id, position_id) join schemata using (schema_id);
