-- Apply the decisions on labels. A frame with a rejected label passes its count, and its acceptance, to the frame
-- without it. An accepted label that no accepted frame has brings in its commonest frame. Decided frames stay as they are.
-- Inputs: $run, entry_decisions, decisions, selections, contingency
-- Outputs: rows in stored_label_effects
insert into stored_label_effects
with
label_decisions as materialized (
    select verb,
        coalesce(list(frame) filter (not accepted), []) as adjuncts, coalesce(list(frame) filter (accepted), []) as arguments
    from entry_decisions
    where run = $run and covers = 'label'
    group by verb
),

frame_decisions as (select verb, frame, accepted from decisions where run = $run),

learned as materialized (
    select verb, frame, if(heir is null, count, 0) as count, accepted,
        if(
            (verb, frame) in (select (verb, frame) from frame_decisions where accepted), frame,
            frame_of(list_filter(labels_of(frame), lambda label: not list_contains(adjuncts, label)))
        ) as target
    from selections join label_decisions using (verb)
    where run = $run and selected
),

received as materialized (
    select verb, target as frame, sum(count) as count,
        nullif(bool_or(accepted) and not bool_or(accepted and frame = target), false) as accepted
    from learned
    group by verb, target
    having bool_or(frame <> target)
),

lexicon_labels as materialized (
    select verb, flatten(list(labels_of(target))) as labels
    from learned anti join (from frame_decisions where not accepted) using (verb, frame)
    where accepted
    group by verb
),

missing_labels as (
    select verb, label, list_filter(list_concat(labels, arguments), lambda other: not list_contains(adjuncts, other)) as labels
    from (select *, unnest(arguments) as label from label_decisions) left join lexicon_labels using (verb)
    where not list_contains(coalesce(labels, []), label)
),

candidate_frames as (
    select verb, label, frame_of(list_filter(labels_of(frame), lambda other: list_contains(labels, other))) as frame,
        sum(k_x) as count
    from missing_labels join contingency using (verb)
    where run = $run and not negated and list_contains(labels_of(contingency.frame), label)
    group by 1, 2, 3
    union all
    select verb, label, label, 0 from missing_labels
),

added as (
    select verb, frame, count, true as accepted
    from candidate_frames
    qualify row_number() over (partition by verb, label order by count desc, frame) = 1
)

select $run, verb, frame, null, false, target from learned where frame <> target
union all
select $run, verb, frame, round(max(count), 6), bool_or(accepted), null
from (from received union all from added)
group by verb, frame;
