-- List the totals of each `verb_key`, and its hash for `random`.
-- Inputs: $run, $seed; inheritance_observed, stored_verbs, stored_sets
-- Outputs: temp table inheritance_verbs
create or replace temp table inheritance_verbs as
select verb_key, verb, verb_key % 2 = 1 as negated, n_x, total - n_x as n_y,
    md5_number_lower(concat_ws(' ', verb, $seed)) as verb_hash
from (select distinct verb_key, verb_key // 2 as verb_id, verb_count as n_x from inheritance_observed)
join stored_verbs using (verb_id) join stored_sets using (set_id) join stored_runs using (set_id)
where run = $run;
