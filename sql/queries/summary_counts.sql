-- The size of a run, and whether it has tree rules.
select
    tokens as token_count,
    sentences as sentence_count,
    observations as observation_count,
    sample as is_sample,
    regexp_matches(rule_text, '(?m)^\s*tree\s*:') as has_tree_rules
from runs
where run = $run;
