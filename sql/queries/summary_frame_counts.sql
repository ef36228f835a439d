-- The counts that Sarkar & Zeman (2000) report.
select
    occurrences as occurrence_count,
    verbs as verb_count,
    tested_verbs as tested_verb_count,
    observed_frames as observed_frame_count,
    surviving_frames as surviving_frame_count,
    frame_classes as frame_class_count,
    verb_cutoff
from frame_counts
join runs using (run)
where run = $run;
