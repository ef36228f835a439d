-- A run migrated from format 1 has no token counts and no metadata.
create or replace view documents as
select run, document, described.tokens, coalesce(metadata, map {}) as metadata
from stored_documents
join stored_runs using (set_id)
left join stored_document_metadata as described using (set_id, document_id);
