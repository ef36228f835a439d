-- Compare groups of affirmative uses: those of each of $verbs or, with $key, those in the documents with each value of
-- that metadata key. An item's G² tests the group that favours it most against all the other groups together.
-- The rows of kind 'group' give the groups' sizes.
with
verbs as materialized (
    select set_id, verb_id, verb
    from stored_verbs semi join (from stored_runs where run = $run) using (set_id)
    where $verbs::varchar[] is null or list_contains($verbs::varchar[], verb)
),

document_values as materialized (
    select document_id, metadata[$key::varchar] as value
    from documents join stored_runs using (run) join stored_documents using (set_id, document)
    where run = $run and metadata[$key::varchar] is not null
),

pairs as materialized (
    select group_name, verb, frame, count
    from (
        select set_id, coalesce(value, verb) as group_name, verb, frame_id, sum(weight) as count
        from stored_cues join verbs using (set_id, verb_id) left join document_values using (document_id)
        where not negated and ($key::varchar is null or value is not null)
        group by all
    )
    join stored_frames using (set_id, frame_id)
),

heads as (
    select set_id, coalesce(value, verb) as group_name, label_id, head_id as word_id, sum(weight) as count
    from stored_arguments join verbs using (set_id, verb_id) left join document_values using (document_id)
    where $verbs::varchar[] is not null and dependent != token and not negated
        and ($key::varchar is null or value is not null)
    group by all
),

-- A `scope` is the verb whose uses an item is a share of, or '' for all uses.
counts as materialized (
    select 'frame' as kind, '' as scope, frame as name, group_name, sum(count) as count from pairs group by all
    union all
    select 'label', '', label, group_name, sum(count)
    from (select group_name, count, unnest(list_distinct(labels_of(frame))) as label from pairs)
    group by all
    union all
    select 'filler', '', labels[label_id + 1] || ' ' || word, group_name, count
    from heads join stored_labels using (set_id) join stored_words using (set_id, word_id)
    union all
    select 'verb', '', verb, group_name, sum(count) from pairs where $verbs::varchar[] is null group by all
    union all
    select 'pair', verb, verb || ': ' || frame, group_name, count from pairs where $verbs::varchar[] is null
),

totals as materialized (
    select *, sum(total) over (partition by scope) as grand_total
    from (
        select '' as scope, group_name, sum(count) as total from pairs group by all
        union all
        select verb, group_name, sum(count) from pairs group by all
    )
),

tests as (
    select *, least(count, total) as k_x, least(sum(count) over item - count, grand_total - total) as k_y
    from counts join totals using (scope, group_name)
    window item as (partition by kind, name)
),

scores as (
    select kind, scope, name, greatest(max(g2), 0) as g2, arg_max(group_name, (g2, group_name)) as favoured
    from (select *, round(signed_g2(k_x, total, k_y, grand_total - total), 6) as g2 from tests)
    group by all
),

best as materialized (
    from (from scores qualify scope = '' or row_number() over (partition by scope order by g2 desc, name) = 1)
    qualify row_number() over (partition by kind order by g2 desc, name) <= $limit
)

select kind, name, g2, if(g2 > 0, favoured, null) as favoured,
    list({group_name: group_name, count: round(count, 6), share: count / total}) as cells
from best join counts using (kind, scope, name) join totals using (scope, group_name)
group by all
union all
select 'group', group_name, round(total, 6), null, [] from totals where scope = ''
order by kind, g2 desc, name;
