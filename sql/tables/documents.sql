-- What the corpus of an observation set says about its documents and sentences, and how it was opened.
create table if not exists stored_document_metadata (
    set_id integer, document_id integer, tokens bigint, metadata map(varchar, varchar)
);

-- Only for the sentences that have an id.
create table if not exists stored_sentence_ids (set_id integer, document_id integer, sentence integer, sent_id varchar);

-- `analyzer` is null for a corpus with no plain text. `conditions` has the key and the value of each `--where`.
create table if not exists stored_corpus_options (set_id integer, analyzer varchar, conditions varchar[][]);
