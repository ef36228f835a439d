-- The number of matches of each rule and cue line of a run, in rule file order.
select rule, file, line, hits as hit_count from rule_hits where run = $run;
