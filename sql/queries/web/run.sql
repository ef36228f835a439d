-- How a run was made. web/run_description.py removes the directory names.
select
    run as name, strftime(created, '%Y-%m-%d %H:%M UTC') as created, version, tokens, sentences, observations, sample,
    [frame_cutoff, pair_cutoff, verb_cutoff] as cutoffs, rule_text, parameters, settings, corpus_paths, rules_file,
    method, threshold,
    (select list([reason, count::varchar] order by count desc, reason) from skipped where run = $run) as skipped
from runs join methods using (run, statistic) join thresholds using (run, statistic)
where run = $run;
