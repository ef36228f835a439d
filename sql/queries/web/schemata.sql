-- The schemata of $verbs, or of all verbs. A position is [function, optional, [[label, lexeme, form, count], ...]].
-- Lists are sorted afterwards, since an ordered aggregate is several times slower.
with
positions as (
    select verb, schema_index, position_index, function, optional,
        list_sort(list({negated_count: -count, label: label, lexeme: lexeme, form: form})) as items
    from stored_positions
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
    group by all
),

position_lists as (
    select verb, schema_index, list(position_index) as indices, list((
        function, optional, [(item.label, item.lexeme, item.form, round(-item.negated_count, 1)) for item in items]
    )) as positions
    from positions
    group by all
)

select verb, schema_index as index, round(count, 1) as count, round(share, 4) as share, subjectless, idiom, frames,
    coalesce(list_select(positions, list_grade_up(indices)), []) as positions
from stored_schemata left join position_lists using (verb, schema_index)
where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
order by verb, schema_index;
