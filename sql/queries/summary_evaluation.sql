-- A run's scores at its own cutoff, without those at the cutoffs that it only compares.
select
    gold, measure, statistic, selected,
    columns('^(precision|recall|f)$')::decimal(4, 1),
    verbs as verb_count,
    observed_f::decimal(4, 1) as observed_f,
    observed_verbs as observed_verb_count
from evaluation
semi join (from cutoffs where cutoff_id = 0) using (run, frame_cutoff, pair_cutoff, verb_cutoff)
where run = $run;
