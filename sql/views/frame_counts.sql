-- The counts that Sarkar & Zeman report. A frame is counted once for each verb that has it, a frame class once in all.
create or replace view frame_counts as
with
verbs as (
    select run, sum(pair_count) as occurrences, max(verb_count) as max_verb_count, count(distinct frame_id) as frames
    from stored_counts join stored_runs using (set_id)
    group by run, verb_id
),

observed as (
    select
        run, round(sum(occurrences))::bigint as occurrences, count(*) as verbs,
        count(*) filter (failed_cutoff(cutoffs, max_verb_count, null, null) is null) as tested_verbs,
        sum(frames)::bigint as observed_frames
    from verbs join cutoffs using (run)
    where cutoff_id = 0
    group by run
),

learned as (select run, count(*) as frames, count(distinct frame) as classes from stored_lexicon group by run)

select observed.*, coalesce(frames, 0) as surviving_frames, coalesce(classes, 0) as frame_classes
from observed left join learned using (run);
