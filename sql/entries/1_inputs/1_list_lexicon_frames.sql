-- List the accepted frames of $verbs, or of all verbs if it is null. A verb that only a decision names gets a negative id.
-- Inputs: $run, $set_id, $verbs; stored_lexicon, stored_verbs, decisions, stored_label_effects
-- Outputs: temp table lexicon_frames
create or replace temp table lexicon_frames as
with
observed as materialized (select verb_id, verb from stored_verbs where set_id = $set_id),

decided as (select verb from decisions where run = $run union select verb from stored_label_effects where run = $run),

verbs as (from observed union all select -row_number() over ()::integer, verb from decided anti join observed using (verb))

select row_number() over ()::integer as frame_index, verb_id, verb, frame, count, score, decided_by
from (from stored_lexicon where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb)))
join verbs using (verb);
