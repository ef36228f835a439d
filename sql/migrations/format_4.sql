-- From format 3 to 4: a document's id is no longer its index in the corpus.
create or replace table stored_documents as select *, document_id as document_index from stored_documents;
