select gold, measure, statistic, [frame_cutoff, pair_cutoff, verb_cutoff] as cutoffs,
    precision, recall, f, verbs, selected
from evaluation
where run = $run and verbs > 0;
