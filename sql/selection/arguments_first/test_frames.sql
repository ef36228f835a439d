-- Remove the rejected labels from each observed frame, and test the reduced frame against the count of its rarest label
-- (the empty frame: against the verb's count).
-- Inputs: $run, $statistic; affirmative_counts, label_verdicts, method_options
-- Outputs: temp table selected_by_arguments_first
create or replace temp table selected_by_arguments_first as
with
accepted_labels as (
    select verb, list(label) as labels, list(count) as counts
    from label_verdicts
    where run = $run and statistic = $statistic and accepted
    group by verb
),

reduced_frames as (
    select verb, verb_count, count, list_filter(labels_of(frame), lambda label: list_contains(labels, label)) as retained_labels
    from affirmative_counts($run) left join accepted_labels using (verb)
),

frames as (select verb, retained_labels, round(sum(count), 6) as count, any_value(verb_count) as verb_count from reduced_frames group by all),

samples as materialized (
    select verb, frame_of(retained_labels) as frame, count,
        coalesce(list_min(list_transform(retained_labels, lambda label: counts[list_position(labels, label)])), verb_count) as sample_size,
        case when retained_labels = [] then get_option($run, $statistic, 'empty') else get_option($run, $statistic, 'share') end as rate
    from frames left join accepted_labels using (verb)
),

scores as (select *, significance(count, sample_size, rate) as score from (select distinct count, sample_size, rate from samples))

select $run as run, verb, frame, count, score, score >= -log10(1 - get_option($run, $statistic, 'confidence')) as accepted
from samples join scores using (count, sample_size, rate);
