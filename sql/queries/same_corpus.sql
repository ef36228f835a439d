-- Whether two runs read the same text. Fingerprints cover the documents' names too, so a corpus that was moved, or named
-- by another path, is known by its size and by the whole sentences that both runs stored as examples.
with
sizes as (
    select distinct tokens, sentences, (select count(*) from stored_documents where set_id = stored_runs.set_id)
    from stored_runs
    where run in ($before, $after)
),

example_sentences as (
    select document_index, sentence, text
    from stored_examples semi join (from stored_runs where run in ($before, $after)) using (set_id)
    join stored_documents using (set_id, document_id)
    where not contains(text, '…')
)

select (select count(*) from sizes) = 1
    and not exists (select 1 from example_sentences group by document_index, sentence having min(text) <> max(text)) as same;
