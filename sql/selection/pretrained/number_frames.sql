-- List the names of the observed frames and of the candidates. A frame that was never observed gets a negative id.
-- Inputs: $run, $set_id; stored_frames, model_frames
-- Outputs: frame_names
create or replace temp table frame_names as
with
observed as materialized (select frame_id, frame from stored_frames where set_id = $set_id),

candidates as (select distinct unnest([frame, frame_with_subject]) as frame from model_frames)

select $run as run, frame_id, frame from observed
union all
select $run, -row_number() over ()::integer, frame from candidates anti join observed using (frame);
