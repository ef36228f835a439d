-- Inputs: outdated_ranges
-- Outputs: rows deleted from stored_cues and stored_arguments
delete from stored_cues as cue using outdated_ranges as outdated
where cue.set_id = outdated.set_id and cue.document_id = outdated.document_id and sentence between first_sentence and last_sentence;

delete from stored_arguments as argument using outdated_ranges as outdated
where argument.set_id = outdated.set_id and argument.document_id = outdated.document_id
    and sentence between first_sentence and last_sentence;
