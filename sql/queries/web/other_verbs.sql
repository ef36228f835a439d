-- The verbs that $run lacks, each with the latest run that has it, the commonest first.
select verb as name, round(sum(pair_count), 3) as count, run
from stored_counts join stored_verbs using (set_id, verb_id) join stored_runs using (set_id)
where verb not in (select verb from stored_verbs join stored_runs using (set_id) where run = $run)
group by verb, run, number
qualify number = max(number) over (partition by verb)
order by count desc, verb;
