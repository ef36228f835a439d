-- Count each occurrence for its frame without adjuncts, and filter those frames with the binomial test.
-- Inputs: $run, $statistic, $miscue, $confidence; dependent_log_odds, odds_names, contingency, cutoffs
-- Outputs: rows in selected_by_argument_odds
insert into selected_by_argument_odds
with
-- Arguments with equal label and note fill one position: a parser may give a verb two subjects.
positions as (
    select distinct cue, verb_id, label_id, note from dependent_log_odds where log_odds > 0 and not negated
),

occurrences as (
    select verb_id, string_agg(name, '+') as labels
    from positions join odds_names on name_type = 'label' and id = label_id
    group by cue, verb_id
),

nonempty_frames as materialized (
    select name as verb, frame_of(labels_of(labels)) as frame, sum(count) as count
    from (select verb_id, labels, count(*) as count from occurrences group by all)
    join odds_names on name_type = 'verb' and id = verb_id
    group by all
),

verbs as materialized (
    select verb, any_value(n_x) as n from contingency where run = $run and not negated group by verb
),

frames as (
    from nonempty_frames
    union all
    select verb, '<empty>', any_value(n) - coalesce(sum(count), 0) as empty_count
    from verbs left join nonempty_frames using (verb)
    group by verb
    having empty_count > 0
),

samples as materialized (from frames join verbs using (verb)),

scores as (
    select count, n, test_score('binomial', count, n, 0, 0, $miscue) as score
    from (select distinct count, n from samples where count >= (select min(pair_cutoff) from cutoffs where run = $run))
)

select $run, $statistic, verb, frame, count, score, score >= -log10(1 - $confidence) from samples left join scores using (count, n);
