-- List the MISC attributes of the annotated words in a range of sentences. A key is `document_id << 32 | sentence`.
-- Inputs: $first_key, $last_key; treebank_annotations
-- Outputs: rows of sentence_key, token, attributes
select document_id::bigint << 32 | sentence as sentence_key, token,
    concat_ws(
        '|',
        case when argument then 'Valence=Arg' when not argument then 'Valence=Adjunct' end,
        'ValenceFrame=' || replace(frame, '|', '¦')
    ) as attributes
from treebank_annotations
where sentence_key between $first_key and $last_key;
