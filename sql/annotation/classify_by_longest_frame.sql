-- The arguments are the labels of the verb's longest frame that its dependents contain; on a tie, of the most frequent.
-- The empty frame always matches, and a verb with no frames gets no prediction. If a label occurs more often than in
-- the frame, its first occurrences are the arguments.
-- Inputs: $run, $statistics; stored_selections, contingency, cutoffs, lexicon, treebank_verbs, treebank_dependents
-- Outputs: rows in treebank_predictions
insert into treebank_predictions by name
with
sources as (
    select statistic, verb, frame, count
    from stored_selections
    where run = $run and cutoff_id = 0 and accepted
    union all
    select 'baseline 2', verb, frame, k_x
    from contingency join cutoffs using (run)
    where run = $run and cutoff_id = 0 and not negated and failed_cutoff(cutoffs, n_x, null, null) is null
    union all
    select 'lexicon', verb, frame, count from lexicon where run = $run
),

observed as materialized (
    select verb, frame, numbered_labels(frame) as labels from (select distinct verb, frame from treebank_verbs)
),

learned as materialized (
    select *, numbered_labels(frame) as labels
    from sources semi join observed using (verb)
    where list_contains($statistics, statistic)
),

known_verbs as (from (select distinct statistic, verb from learned) join observed using (verb)),

exact_matches as materialized (select statistic, verb, frame, labels from learned semi join observed using (verb, frame)),

subframe_matches as (
    select statistic, verb, unmatched.frame,
        arg_max(learned.labels, (len(learned.labels), count, learned.frame)) as labels
    from (from known_verbs anti join exact_matches using (statistic, verb, frame)) as unmatched
    join learned using (statistic, verb)
    where list_has_all(unmatched.labels, learned.labels)
    group by all
),

best_matches as (
    select statistic, verb, frame, coalesce(best_match.labels, []) as argument_labels
    from known_verbs left join (from exact_matches union all from subframe_matches) as best_match using (statistic, verb, frame)
),

-- A further conjunct has the number of the first.
numbered_dependents as (
    select *, sum(counted::integer) over (partition by document_id, sentence, token, label order by dependent) as occurrence
    from treebank_dependents join treebank_verbs using (document_id, sentence, token, verb_id, verb)
)

select statistic, document_id, sentence, token, dependent, label, head, note, counted, verb,
    list_contains(argument_labels, label || '+' || occurrence) as argument
from numbered_dependents join best_matches using (verb, frame);
