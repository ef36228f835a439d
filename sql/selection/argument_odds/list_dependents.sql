-- List the dependents of the run's verbs, without gold marks. Integer keys for cues, verbs and labels make grouping
-- fast.
-- Inputs: $set_id; stored_cues, stored_arguments, stored_words
-- Outputs: temp table odds_dependents
create or replace temp table odds_dependents as
with cues as (
    select *, row_number() over ()::integer as cue
    from (select distinct document_id, sentence, token, verb_id, negated from stored_cues where set_id = $set_id)
)

select cue, verb_id, negated, dependent - token as distance, label_id, word as head, note, counted
from (select *, head_id as word_id from stored_arguments)
join stored_words using (set_id, word_id)
join cues using (document_id, sentence, token, verb_id, negated)
left join (select word_id as note_id, word as note from stored_words where set_id = $set_id) using (note_id)
where set_id = $set_id and counted;
