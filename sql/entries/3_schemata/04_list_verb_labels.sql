-- List the labels of each entry.
-- Inputs: frame_arguments
-- Outputs: temp table verb_labels
create or replace temp table verb_labels as
select distinct verb_id, label_id, label, class, label_bit, class_bit from frame_arguments;
