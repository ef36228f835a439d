-- Inputs: frame_scores, model_verbs, frame_names
-- Outputs: the view selected_by_pretrained
create or replace temp view selected_by_pretrained as
select run, verb, frame, count, score, accepted from frame_scores join model_verbs using (verb_id) join frame_names using (frame_id);
