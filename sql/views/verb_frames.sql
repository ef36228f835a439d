-- One row for each frame of each affirmative verb. `gold_status` is the best over the golds; `golds` has each one's.
create or replace view verb_frames as
select
    * exclude (gold, gold_status, threshold),
    arg_min(gold_status, list_position(
        ['listed', 'part of a listed frame', 'not listed', 'out of scope', 'verb not listed'], gold_status
    )) as gold_status,
    map_from_entries(list_sort(list((gold, gold_status)) filter (gold is not null))) as golds,
    threshold
from gold_status
group by all;
