-- The arguments are the labels that a use shares with the lexicon frame that explains the most of them; on a tie, with
-- the most frequent. Running text often omits arguments, so that frame need not be complete. The same choice settles an
-- ambiguous cue. A verb with no frames gets no prediction.
-- Inputs: $run; lexicon, treebank_cues, treebank_names, treebank_dependents
-- Outputs: rows in treebank_predictions
insert into treebank_predictions by name
with
observed as materialized (
    select verb_id, frame_id, verbs.name as verb, frames.name as frame, numbered_labels(frames.name) as labels
    from (select distinct verb_id, frame_id from treebank_cues)
    join treebank_names as verbs on verbs.name_type = 'verb' and verbs.id = verb_id
    join treebank_names as frames on frames.name_type = 'frame' and frames.id = frame_id
),

learned as materialized (
    select verb, frame, count, numbered_labels(frame) as labels from lexicon semi join observed using (verb) where run = $run
),

best_matches as (
    select verb_id, frame_id, observed.frame, list_intersect(observed.labels, learned.labels) as argument_labels, count
    from observed join learned using (verb)
    qualify row_number() over (partition by verb_id, frame_id order by len(argument_labels) desc, count desc, learned.frame) = 1
),

uses as (
    select document_id, sentence, token, verb_id, argument_labels
    from treebank_cues join best_matches using (verb_id, frame_id)
    qualify row_number() over (
        partition by document_id, sentence, token, verb_id order by len(argument_labels) desc, count desc, frame
    ) = 1
),

-- A further conjunct has the number of the first.
numbered_dependents as (
    select *, sum(counted::integer) over (partition by document_id, sentence, token, label order by dependent) as occurrence
    from treebank_dependents
)

select 'lexicon' as statistic, document_id, sentence, token, dependent, label, head, note, counted, verb,
    list_contains(argument_labels, label || '+' || occurrence) as argument
from numbered_dependents join uses using (document_id, sentence, token, verb_id)
-- A dependent with alternative labels keeps one.
qualify weight = 1 or row_number() over (
    partition by document_id, sentence, token, dependent, weight order by argument desc, label
) = 1;
