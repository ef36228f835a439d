-- The $limit most typical fillers of each label of $verbs, or of all verbs, among those seen $min_count times. A filler is
-- (lemma, count, logDice), and those seen once come last. With $in_schemata, only the labels that a schema has with no lexeme.
-- The view `fillers` has the same counts, but it names them all before they can be ranked, which is several times slower.
with
verbs as materialized (
    select verb_id, verb
    from stored_verbs join stored_runs using (set_id)
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
),

occurrences as not materialized (from stored_fillers where set_id = (select set_id from stored_runs where run = $run)),

labels as materialized (from stored_filler_labels where run = $run),

-- A slot is a label of one verb.
schema_slots as (
    select distinct verb_id, is_subject, label_id
    from stored_positions as positions join verbs using (verb) join labels using (run, label)
    where $in_schemata and lexeme is null and positions.function is not distinct from labels.function
),

observed_slots as (select distinct verb_id, is_subject, label_id from occurrences semi join verbs using (verb_id) where not $in_schemata),

slots as materialized (
    select row_number() over ()::integer as slot_id, verb_id, is_subject, label_id, verb, function, label
    from (from schema_slots union all from observed_slots) join verbs using (verb_id) join labels using (is_subject, label_id)
),

counts as materialized (
    select slot_id, head_id, sum(weight) as count from occurrences join slots using (verb_id, is_subject, label_id) group by all
),

scored as materialized (
    select slot_id, head_id, round_double(count, 4) as rounded_count, round(log_dice(count, label_count, head_count), 4) as log_dice,
        log_dice - 1000 * (rounded_count < 2)::integer as typicality
    from (from counts where count >= $min_count)
    join (select slot_id, sum(count) as label_count from counts group by all) using (slot_id)
    join (from stored_head_counts where run = $run) using (head_id)
),

-- Ties are kept, to be broken by the lemma.
ranked as (from scored qualify rank() over (partition by slot_id order by typicality desc) <= $limit),

lists as (
    select slot_id, list_sort(list({negated_typicality: -typicality, lemma: word, count: rounded_count, log_dice: log_dice}))[:$limit] as items
    from ranked join stored_words on word_id = head_id
    where set_id = (select set_id from stored_runs where run = $run)
    group by all
)

select verb, function, label, [(item.lemma, item.count, item.log_dice) for item in items] as fillers
from lists join slots using (slot_id)
order by verb, function, label;
