"""Write an annotated corpus of any format as CoNLL-U."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.annotation.misc import (
    AnnotatedShard,
    concatenate_strings,
    fill_empty_fields,
    join_attributes,
    remove_annotations,
)
from valdsl.corpus.shard import Shard
from valdsl.util.arrays import Array, expand_runs


def format_conllu(shards: Iterable[AnnotatedShard], documents: list[str]) -> Iterator[memoryview]:
    """Yield the text of each of `shards`, in UTF-8."""
    document_names = _sanitize_fields(pa.array([name.encode(errors="replace") for name in documents], pa.string()))
    for shard, attributes in shards:
        yield _format_shard(shard, attributes, document_names)


def format_sentence_texts(shard: Shard) -> pa.StringArray:
    forms = _sanitize_fields(shard.forms).take(shard.word_forms[shard.words])
    spaces = pa.array([" ", ""]).take((_find_unspaced_tokens(shard) | _find_last_tokens(shard)).view(np.uint8))
    tokens = pc.binary_join_element_wise(forms, spaces, "")
    return pc.binary_join(pa.ListArray.from_arrays(shard.sentence_starts, tokens), "")


def _format_shard(shard: Shard, attributes: pa.StringArray, document_names: pa.StringArray) -> memoryview:
    sentence_indices, token_indices = expand_runs(np.diff(shard.sentence_starts))
    headers = pa.concat_arrays([_format_headers(shard, document_names), pa.array([""])])
    word_fields = pc.binary_join_element_wise(
        fill_empty_fields(_sanitize_fields(shard.forms)).take(shard.word_forms),
        fill_empty_fields(_select_readings(shard, _sanitize_fields(shard.bases), shard.reading_bases)),
        pa.array([_format_tag(tag) for tag in [*shard.tags.to_pylist(), ""]]).take(
            _select_reading_ids(shard, shard.reading_tags, len(shard.tags))
        ),
        "\t",
    )
    miscs = remove_annotations(_sanitize_fields(shard.miscs)).take(shard.word_miscs[shard.words])
    spacing = pa.array(["", "SpaceAfter=No"]).take(_find_unspaced_tokens(shard).view(np.uint8))
    lines = pc.binary_join_element_wise(
        pa.array(token_indices + 1).cast(pa.string()),
        word_fields.take(shard.words),
        pa.array(shard.heads, mask=shard.heads < 0).cast(pa.string()).fill_null("_"),
        fill_empty_fields(_sanitize_fields(shard.relations)).take(shard.word_relations[shard.words]),
        "_",
        fill_empty_fields(join_attributes(join_attributes(miscs, spacing), attributes)),
        "\t",
    )
    return concatenate_strings(
        headers.take(np.where(token_indices == 0, sentence_indices, len(headers) - 1)),
        lines,
        pa.array(["\n", "\n\n"]).take(_find_last_tokens(shard).view(np.uint8)),
    )


def _format_headers(shard: Shard, document_names: pa.StringArray) -> pa.StringArray:
    """Return each sentence's comment lines. A `sent_id` numbers the document and the sentence in it, from 1."""
    names = document_names.take(shard.sentence_documents)
    newdoc = pc.if_else(shard.sentence_numbers == 1, pc.binary_join_element_wise("# newdoc id = ", names, "\n", ""), "")
    document, sentence = (
        pa.array(numbers).cast(pa.string()) for numbers in (shard.sentence_documents + 1, shard.sentence_numbers)
    )
    texts = format_sentence_texts(shard)
    return pc.binary_join_element_wise(newdoc, "# sent_id = ", document, "-", sentence, "\n# text = ", texts, "\n", "")


def _select_readings(shard: Shard, texts: pa.StringArray, reading_ids: Array) -> pa.StringArray:
    return pa.concat_arrays([texts, pa.array([""])]).take(_select_reading_ids(shard, reading_ids, len(texts)))


def _select_reading_ids(shard: Shard, reading_ids: Array, ambiguous_id: int) -> Array:
    """Return, for each word type, the id on which its chosen readings agree, or all its readings if none is chosen."""
    starts = shard.reading_starts[:-1]
    has_chosen = np.repeat(np.logical_or.reduceat(shard.reading_chosen, starts), np.diff(shard.reading_starts))
    is_candidate = shard.reading_chosen | ~has_chosen
    lowest = np.minimum.reduceat(np.where(is_candidate, reading_ids, ambiguous_id), starts)
    highest = np.maximum.reduceat(np.where(is_candidate, reading_ids, -1), starts)
    return np.where(lowest == highest, lowest, ambiguous_id)


def _format_tag(tag: str) -> str:
    """Return the UPOS, XPOS and FEATS fields for one of `Shard.tags`."""
    xpos, upos, features = [*tag.split("\t"), "", ""][:3]
    return "\t".join(" ".join(field.split()) or "_" for field in (upos, xpos, features))


def _find_last_tokens(shard: Shard) -> Array:
    is_last = np.zeros(len(shard.words), np.bool_)
    is_last[shard.sentence_starts[1:] - 1] = True
    return is_last


def _find_unspaced_tokens(shard: Shard) -> Array:
    """Return whether each token is followed without a space by another of its sentence."""
    return np.where(_find_last_tokens(shard), False, np.append(shard.no_space_before[1:], False))


def _sanitize_fields(texts: pa.StringArray) -> pa.StringArray:
    return pc.replace_substring_regex(texts, r"[\t\n\r]", " ")
