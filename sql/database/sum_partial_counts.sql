-- Inputs: partial_counts, which is dropped
-- Outputs: temp table summed_counts
create or replace temp table summed_counts as
select verb_id, negated, frame_id, subject_id, aspect_id, sum(count) as count, sum(sure_count::double) as sure_count
from partial_counts
group by all;

drop table partial_counts;
