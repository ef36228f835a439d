-- The head lemmas of each affirmative predicate's dependents and overt subjects.
-- logDice compares the predicate's label with the lemma in any position. Filter by `verb` to keep the view quick.
create or replace view fillers as
with
counts as (
    select run, verb, set_id, is_subject, label_id, head_id, sum(weight) as count
    from stored_fillers join stored_verbs using (set_id, verb_id) join stored_runs using (set_id)
    group by all
),

-- DuckDB 1.4.0 cannot pass a window function to a macro.
totals as (select *, sum(count) over (partition by run, verb, is_subject, label_id) as label_count from counts)

select run, verb, label, word as lemma, round(count, 4) as count, round(log_dice(count, label_count, head_count), 4) as log_dice, function
from totals
join stored_head_counts using (run, head_id)
left join stored_filler_labels using (run, is_subject, label_id)
join stored_words on stored_words.set_id = totals.set_id and word_id = head_id;
