-- The verbs that the run has something to say about and that start with $prefix, the commonest first.
with
mentions as (
    select verb, sum(if(negated, 0, pair_count)) as affirmative, sum(if(negated, pair_count, 0)) as negated
    from stored_counts
    join (from stored_verbs join stored_runs using (set_id) where run = $run and starts_with(verb, $prefix)) using (set_id, verb_id)
    group by all
    union all
    select verb, 0, 0 from decisions where run = $run
    union all
    select verb, 0, 0 from dictionary_frames join dictionaries using (run, dictionary) where run = $run and is_gold
)

select verb, round(sum(affirmative), 6) as affirmative, round(sum(negated), 6) as negated
from mentions
where starts_with(verb, $prefix)
group by verb
order by 2 desc, verb;
