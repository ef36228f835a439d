-- List what `valdsl annotate` writes. A known verb with no dependents has the empty frame.
-- Inputs: $run, $per_dependent; treebank_predictions, treebank_verbs, lexicon
-- Outputs: temp table treebank_annotations
create or replace temp table treebank_annotations as
with
-- With $per_dependent, dependents with equal label and note fill one position, as they do in the lexicon.
positions as (
    select distinct document_id, sentence, token, label, note, argument, if($per_dependent, null, dependent)
    from treebank_predictions
    where counted or $per_dependent
),

frames as (
    select document_id, sentence, token, frame_of(list(label) filter (argument)) as frame
    from positions
    group by document_id, sentence, token
    union all
    select document_id, sentence, token, frame
    from treebank_verbs
    where frame = '<empty>' and ($per_dependent or verb in (select verb from lexicon where run = $run))
),

words as (
    select document_id, sentence, dependent as token, bool_or(argument) as argument
    from treebank_predictions
    where dependent != treebank_predictions.token
    group by document_id, sentence, dependent
)

select document_id, sentence, token, argument, frame
from words full join frames using (document_id, sentence, token);
