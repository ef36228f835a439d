-- List each candidate once for each of its labels.
-- Inputs: model_candidates
-- Outputs: the view candidate_members
create or replace temp view candidate_members as
select row_id, part, total, argument_id_1 as argument_id from model_candidates where label_count >= 1
union all
select row_id, part, total, argument_id_2 from model_candidates where label_count >= 2
union all
select row_id, part, total, argument_id_3 from model_candidates where label_count = 3;
