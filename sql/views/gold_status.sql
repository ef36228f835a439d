-- The status of each of a verb's frames in each gold, by the `frames` measure.
create or replace view gold_status as
with verdicts as (from frame_verdicts)

from with_gold_status('verdicts');
