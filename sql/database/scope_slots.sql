-- List the positions (for `arguments`, their alternatives) that a label in scope fills. Positions with the same labels
-- in scope form one slot, which takes the shortest of their names.
-- Inputs: $run; dictionary_positions, scoped_labels
-- Outputs: rows in dictionary_slots
insert into dictionary_slots
with
fillers as (
    select dictionary, position, argument, unnest(labels) as label from dictionary_positions where run = $run
),

named_positions as (
    select dictionary, measure, if(measure = 'arguments', argument, position) as name,
        list_sort(list_distinct(list(label))) as labels
    from fillers join scoped_labels using (label)
    where run = $run
    group by all
)

select $run, dictionary, measure, name,
    first(name) over (partition by dictionary, measure, labels order by length(name), name), labels
from named_positions;
