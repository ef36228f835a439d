-- One row for each dependent and overt subject of an affirmative predicate. A label from `add` has no head.
-- For a subject, `label_id` is a word id.
create or replace view stored_fillers as
select set_id, verb_id, false as is_subject, label_id, head_id, weight::double as weight
from stored_arguments
where dependent != token and not negated
union all
select set_id, verb_id, true, subject_id, subject_head_id, weight
from stored_cues
where subject_head_id is not null and not negated;
