-- Create the temporary relations for a treebank that is annotated or scored. None of it is stored in the results file.
-- Inputs: the columns of stored_cues and stored_arguments
-- Outputs: empty temp tables treebank_cues, treebank_arguments, treebank_names, treebank_predictions; temp views
-- treebank_verbs, treebank_dependents, treebank_words
create or replace temp table treebank_cues as from stored_cues limit 0;
create or replace temp table treebank_arguments as from stored_arguments limit 0;
create or replace temp table treebank_names (name_type varchar, id integer, name varchar);
create or replace temp table treebank_predictions (
    statistic varchar, document_id integer, sentence integer, token integer, dependent integer,
    label varchar, head varchar, note varchar, counted boolean, verb varchar, argument boolean
);

-- An ambiguous cue is represented by its longest frame.
create or replace temp view treebank_verbs as
with
frames as materialized (
    select id as frame_id, name as frame, row_number() over (order by len(labels_of(name)), name) as rank
    from treebank_names
    where name_type = 'frame'
),

cues as (
    select document_id, sentence, token, verb_id, max(rank) as rank from treebank_cues join frames using (frame_id) group by all
)

select document_id, sentence, token, verb_id, name as verb, frame
from cues join frames using (rank) join treebank_names on name_type = 'verb' and id = verb_id;

create or replace temp view treebank_dependents as
select
    document_id, sentence, token, dependent, label_id, labels.name as label, words.name as head, notes.name as note, counted,
    verb_id, verbs.name as verb, weight, first_token, last_token
from treebank_arguments
join treebank_names as labels on labels.name_type = 'label' and labels.id = label_id
join treebank_names as words on words.name_type = 'word' and words.id = head_id
join treebank_names as verbs on verbs.name_type = 'verb' and verbs.id = verb_id
left join (from treebank_names where name_type = 'word') as notes on notes.id = note_id;

-- A word that several verbs share is an argument if it is one of any of them. A label from `add` has no word.
create or replace temp view treebank_words as
select statistic, document_id, sentence, dependent,
    unnest(arg_max({verb: verb, label: label, head: head, note: note}, (argument, -token, label))),
    bool_or(argument) as argument
from treebank_predictions
where dependent != token
group by statistic, document_id, sentence, dependent;
