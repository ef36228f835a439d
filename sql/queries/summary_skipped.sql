-- Why clauses and verbs of a run gave no cue, the most frequent reason first.
select reason, count from skipped where run = $run order by count desc, reason;
