-- What each of a run's statistics made of the frames that reached it, at each cutoff.
create or replace view selections as
select
    run, statistic, frame_cutoff, pair_cutoff, verb_cutoff, selected and cutoff_id = 0 as selected,
    verb, frame, count, score, accepted, cut, heir, threshold
from stored_selections
join methods using (run, statistic)
join thresholds using (run, statistic)
join cutoffs using (run, cutoff_id);
