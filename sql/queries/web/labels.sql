-- The labels of $verbs, the verbs of $label, or all. A label is accepted if an accepted frame has it, and `is_argument`
-- is the verdict of a method that tests single labels. A rejected label needs $min_count uses to be listed.
with
verbs as materialized (
    select verb_id, verb
    from stored_verbs join stored_runs using (set_id)
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
),

frame_labels as materialized (
    select frame_id, label, hash(label) as label_key
    from (
        select frame_id, unnest(list_distinct(labels_of(frame))) as label
        from stored_frames semi join (from stored_runs where run = $run) using (set_id)
    )
),

-- Integer keys are grouped several times as fast as names.
counts as materialized (
    select verb_id, label_key, sum(pair_count) as observed
    from (from stored_counts semi join verbs using (verb_id) where set_id = (select set_id from stored_runs where run = $run) and not negated)
    join frame_labels using (frame_id)
    group by all
),

uses as (
    select verb, label, observed from counts join verbs using (verb_id) join (select distinct label_key, label from frame_labels) using (label_key)
),

accepted_labels as (
    select distinct verb, unnest(labels_of(frame)) as label, true as accepted
    from stored_lexicon
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
),

scores as (
    select verb, label, score, accepted as is_argument
    from label_verdicts join methods using (run, statistic)
    where run = $run and selected and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
)

select
    verb, label, round(coalesce(observed, 0), 3) as observed, if(isfinite(score), round(score, 3), null) as score,
    coalesce(accepted, false) as accepted, is_argument
from uses full join accepted_labels using (verb, label) left join scores using (verb, label)
where ($label is null or label = $label) and (accepted or observed >= $min_count)
order by verb, observed desc, label;
