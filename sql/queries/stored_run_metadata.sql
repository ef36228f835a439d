-- The stored attributes of each run, oldest first. Unlike the view `runs`, this aggregates no observations.
select run, created, tokens as token_count, sample as is_sample, parameters, corpus_paths, rule_text
from stored_runs
order by number;
