-- List every predicate of the annotated text with its dependents. `frame` and `is_argument` are null for an unknown verb.
-- Inputs: treebank_annotations, treebank_dependents, treebank_predictions, treebank_verbs
-- Outputs: rows of document_id, sentence, token, verb, frame, dependents, in corpus order
with
dependents as (
    select document_id, sentence, token, list({
        label: label, is_argument: argument,
        token: nullif(dependent, token), head: if(dependent = token, null, head),
        first_token: if(dependent = token, null, first_token), last_token: if(dependent = token, null, last_token)
    } order by dependent, label) as dependents
    from (
        from treebank_dependents
        left join (select distinct document_id, sentence, token, dependent, label, argument from treebank_predictions)
            using (document_id, sentence, token, dependent, label)
        qualify argument is not null or count(argument) over (partition by document_id, sentence, token, dependent) = 0
    )
    group by all
)

select document_id, sentence, token, verb, treebank_annotations.frame, coalesce(dependents, []) as dependents
from treebank_verbs
left join treebank_annotations using (document_id, sentence, token)
left join dependents using (document_id, sentence, token)
order by document_id, sentence, token;
