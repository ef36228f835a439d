-- Inputs: $run; label_verdicts
-- Outputs: copied_labels
create or replace temp table copied_labels as select * exclude (run) from label_verdicts where run = $run and statistic = 'pretrained';
