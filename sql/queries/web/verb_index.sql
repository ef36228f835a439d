-- Every verb that the run has something to say about, the commonest first.
with
counts as (
    select set_id, verb_id, negated, max(verb_count) as verb_count, count(*) as frame_count from stored_counts group by all
),

mentions as (
    select verb, if(negated, null, verb_count) as count, if(negated, verb_count, null) as negated, if(negated, 0, frame_count) as frame_count
    from counts join stored_verbs using (set_id, verb_id) join stored_runs using (set_id)
    where run = $run
    union all by name
    select verb, count(*) as accepted_count from stored_lexicon where run = $run group by verb
    union all by name
    select verb, aspects, schema_count, idiom_count from entries where run = $run
    union all by name
    select verb, count(*) as decision_count from entry_decisions where run = $run group by verb
    union all by name
    select distinct verb from dictionary_frames join dictionaries using (run, dictionary) where run = $run and is_gold
)

select verb as name, round(coalesce(max(columns(* exclude (verb, aspects))), 0), 3), coalesce(max(aspects), []) as aspects
from mentions
group by verb
order by 2 desc, verb;
