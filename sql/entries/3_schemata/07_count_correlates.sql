-- Count each verb's correlates.
-- Inputs: clause_notes
-- Outputs: temp table correlates
create or replace temp table correlates as
select verb_id, label_id, clause, round(sum(weight), 4) as count
from clause_notes
where is_correlate
group by verb_id, label_id, clause
having count >= 2;
