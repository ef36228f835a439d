-- Each of a run's golds scored against each other one.
select scored, gold, measure, precision, recall, f, verbs as verb_count from agreement($run);
