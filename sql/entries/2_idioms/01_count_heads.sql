-- Inputs: $run, $set_id; stored_fillers
-- Outputs: rows of stored_head_counts
insert into stored_head_counts
select $run, head_id, round_double(sum(weight), 4) from stored_fillers where set_id = $set_id group by head_id;
