-- Inputs: $set_id; retained_pairs
-- Outputs: rows deleted from stored_examples
delete from stored_examples where rowid in (
    select rowid from stored_examples anti join retained_pairs using (verb_id, negated, frame_id) where set_id = $set_id
);
