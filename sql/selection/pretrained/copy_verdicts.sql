-- Inputs: $run; stored_selections
-- Outputs: copied_verdicts
create or replace temp table copied_verdicts as
select verb, frame, count, score from stored_selections where run = $run and statistic = 'pretrained' and cutoff_id = 0;
