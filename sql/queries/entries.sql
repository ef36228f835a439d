-- The frames of one verb, or the verbs of one frame, or the one pair: accepted ones first, then by count.
-- `share` is of the raw counts, since `count` includes what other frames have passed on.
select verb, frame, count, observed, verb_count, observed / nullif(verb_count, 0) as share, score, threshold,
    accepted, decided_by, reason, heir
from frame_verdicts
where run = $run and ($verb is null or verb = $verb) and ($frame is null or frame = $frame)
order by accepted desc, count desc, verb, frame;
