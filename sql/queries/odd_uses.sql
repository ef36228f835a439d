-- The dependents that are likeliest to be annotation errors, and how many there are. `count` is how often the verb has
-- such a dependent, and `expected` how often it would if it were regular; the ratio of the two ranks those
-- with the same reason, and the reasons take turns.
with
dependents as materialized (
    select * exclude (set_id), count(*) filter (counted) over (partition by document_id, sentence, token, label_id) as copies
    from stored_arguments semi join (from stored_runs where run = $run) using (set_id)
    where dependent != token and weight = 1 and not negated
),

verbs as materialized (
    select verb_id, verb, any_value(verb_count) as verb_count
    from stored_counts join stored_verbs using (set_id, verb_id) join stored_runs using (set_id)
    where run = $run and not negated
    group by all
),

labels as materialized (
    select generate_subscripts(labels, 1) - 1 as label_id, unnest(labels) as label
    from stored_labels join stored_runs using (set_id)
    where run = $run
),

learned as (select distinct verb, unnest(labels_of(frame)) as label, true as is_learned from lexicon where run = $run),

pairs as materialized (
    select *
    from (
        select verb_id, label_id, count(*) as pair_count, count(*) filter (copies > 1 and counted) / 2 as repeated_count
        from dependents
        group by all
    )
    join verbs using (verb_id)
    join labels using (label_id)
    left join learned using (verb, label)
),

-- `rate` counts only the uses with verbs whose entry has the label, so it is near 0 for a typical adjunct.
label_rates as (
    select label_id, coalesce(sum(pair_count) filter (is_learned), 0) / (select sum(verb_count) from verbs) as rate,
        sum(repeated_count) / sum(pair_count) as repeated_rate
    from pairs
    group by all
),

-- A dependent's note tells a time phrase, say, from an object with the same label.
marks as (
    select verb_id, label_id, note_id, gold, count(*) as count, sum(count(*)) over (partition by verb_id, label_id, note_id) as total
    from dependents
    where gold is not null
    group by verb_id, label_id, note_id, gold
),

oddities as (
    select dependents.*, 'rare label' as reason, pair_count as count, verb_count * rate as expected
    from dependents join pairs using (verb_id, label_id) join label_rates using (label_id)
    where is_learned is null and note_id is null
    union all
    select dependents.*, 'repeated label', greatest(repeated_count, 1), pair_count
    from dependents join pairs using (verb_id, label_id) join label_rates using (label_id)
    where copies > 1 and counted and is_learned and repeated_rate < $max_repeated_rate
    qualify count(*) over (partition by document_id, sentence, token, label_id, note_id) > 1
    union all
    select dependents.*, if(dependents.gold, 'marked as argument', 'marked as adjunct'), count, total - count
    from dependents join marks on marks.verb_id = dependents.verb_id and marks.label_id = dependents.label_id
        and marks.gold = dependents.gold and marks.note_id is not distinct from dependents.note_id
),

best as materialized (
    select *, count(*) over () as total,
        row_number() over (partition by reason order by expected / count desc, document_index, sentence, token) as rank
    from (
        from oddities join (from stored_documents semi join (from stored_runs where run = $run) using (set_id)) using (document_id)
        where count <= $max_count and expected >= $min_ratio * count
        qualify row_number() over (partition by document_id, sentence, token order by expected / count desc, dependent desc, reason) = 1
    )
    order by rank, reason
    limit $limit
)

select verb, label, word as head, reason, count, round(expected, 1) as expected, total,
    format_place(document, format_sentence(sentence, sent_id), token) as place, document_index, sentence, token,
    [{label: label, first: coalesce(first_token, dependent), last: coalesce(last_token, dependent)}] as phrases
from (select *, head_id as word_id from best)
join verbs using (verb_id)
join labels using (label_id)
join stored_words using (set_id, word_id)
left join stored_sentence_ids using (set_id, document_id, sentence)
order by rank, reason;
