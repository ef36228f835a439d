-- A page of the frames that await review, and the progress over all of them. `queue_frames` has the rows of queue_frames.sql.
with page as (from queue_frames where not is_done order by priority desc, verb, frame limit $limit offset $offset)

select
    count(*) as total, count(*) filter (is_done) as done,
    coalesce(sum(observed) filter (is_done) / nullif(sum(observed), 0), 0) as done_share,
    (select coalesce(list((verb, frame) order by priority desc, verb, frame), []) from page) as pairs
from queue_frames;
