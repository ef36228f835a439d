-- List the uses of the candidate idioms, one row for each frame of a cue.
-- Inputs: $set_id; fixed_candidates, candidate_heads, stored_cues
-- Outputs: temp table candidate_uses
create or replace temp table candidate_uses as
with uses as (
    select candidate_id, document_id, sentence, token, dependent from candidate_heads join fixed_candidates using (candidate_id)
)

select uses.*, frame_id, weight, subject_id
from stored_cues join uses using (document_id, sentence, token)
where set_id = $set_id
order by candidate_id;  -- gathers the join's many small chunks, which are slow to append
