-- A location without directories, for the report. `names` is a JSON array with the short name of each document.
create or replace macro format_redacted_place(names, document_index, sentence) as
from_json(names, '["varchar"]')[document_index + 1] || ':' || regexp_replace(sentence, '(?s).*[/\\]', '');
