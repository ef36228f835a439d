-- Weigh each label and note. `discount` is the factor by which the note lowers the label's prior.
-- Inputs: $run, $set_id; model_dependents, model_labels, stored_words, maps
-- Outputs: model_notes
create or replace temp table model_notes as
with notes as materialized (
    select label_id, note_id, word as note
    from stored_words join (select distinct label_id, note_id from model_dependents) on word_id = note_id
    where set_id = $set_id
)

select label_id, note_id, note, least(odds_prior($run, label || ' ' || note) / prior, 1) as discount,
    mapped($run, 'evidence', note) is distinct from 'ambiguous' as is_evidence
from notes join model_labels using (label_id);
