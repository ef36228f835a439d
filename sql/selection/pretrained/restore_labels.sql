-- Inputs: $run; copied_labels
-- Outputs: rows in label_verdicts
insert into label_verdicts select $run, * from copied_labels;
