"""Shards, the matcher's input: a table of word types, and one integer for each token."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.blocks import (
    MAX_SENTENCE_TOKENS,
    READING_FIELDS,
    SEPARATOR,
    WORD_FIELDS,
    Block,
    Token,
    build_blocks,
    merge_blocks,
)
from valdsl.util.arrays import (
    BoolArray,
    Int32Array,
    compute_offsets,
    deserialize_table,
    dictionary_encode,
    serialize_table,
)
from valdsl.util.errors import DataError

Arrays = TypeVar("Arrays", Block, "Shard")


@dataclass(frozen=True)
class Shard:
    """Complete, non-empty sentences. A shard is self-contained and independent of any tagset."""

    # One entry for each token.
    words: Int32Array  # index of the word type
    no_space_before: BoolArray
    heads: Int32Array  # the one-based number of the parent in the sentence, 0 for a root, -1 if there is no tree

    # One entry for each sentence; `sentence_starts` has one more, for the end.
    sentence_starts: Int32Array
    sentence_documents: Int32Array  # index into the corpus's documents
    sentence_numbers: Int32Array  # within the file, from 1
    sentence_ids: pa.StringArray  # CoNLL-U's `sent_id`, or the empty string; no entries if no sentence has an id

    # One entry for each word type; `reading_starts` has one more. Every word has a reading:
    # an unanalyzed word has an empty base and an empty tag.
    word_forms: Int32Array
    word_relations: Int32Array  # the dependency relation, or the empty string
    word_miscs: Int32Array  # CoNLL-U's MISC without SpaceAfter, or the empty string
    reading_starts: Int32Array

    # One entry for each reading.
    reading_bases: Int32Array
    reading_tags: Int32Array
    reading_chosen: BoolArray  # the tagger's choice: a word may have none, or several

    # The strings that the integers above index. All are in NFC.
    forms: pa.StringArray
    bases: pa.StringArray
    relations: pa.StringArray
    miscs: pa.StringArray
    tags: pa.StringArray  # verbatim, including dots; from CoNLL, "XPOS<tab>UPOS<tab>FEATS" with `_` as empty


def build_shard(sentences: Iterable[Sequence[Token]]) -> Shard:
    """Build an in-memory shard of one document. Empty sentences are skipped."""
    non_empty = [sentence for sentence in sentences if sentence]
    if any(len(sentence) > MAX_SENTENCE_TOKENS for sentence in non_empty):
        raise DataError(f"a sentence has more than {MAX_SENTENCE_TOKENS} tokens")
    sentence_numbers = np.arange(1, len(non_empty) + 1, dtype=np.int32)
    return expand_block(merge_blocks(list(build_blocks(non_empty))), np.zeros_like(sentence_numbers), sentence_numbers)


def expand_block(block: Block, sentence_documents: Int32Array, sentence_numbers: Int32Array) -> Shard:
    """Convert a block of complete sentences to a shard, by splitting its records into columns."""
    field_lists = pc.split_pattern(block.records, SEPARATOR)
    values, field_starts = field_lists.values, field_lists.offsets.to_numpy()
    word_offsets = field_starts[:-1]
    reading_counts = (np.diff(field_starts) - WORD_FIELDS) // READING_FIELDS
    reading_starts = compute_offsets(reading_counts)
    reading_offsets = np.repeat(word_offsets + WORD_FIELDS - READING_FIELDS * reading_starts[:-1], reading_counts)
    reading_offsets += READING_FIELDS * np.arange(len(reading_offsets), dtype=np.int32)

    def encode_column(indices: Int32Array) -> tuple[pa.StringArray, Int32Array]:
        return dictionary_encode(values.take(indices))

    forms, word_forms = encode_column(word_offsets)
    relations, word_relations = encode_column(word_offsets + 1)
    miscs, word_miscs = encode_column(word_offsets + 2)
    bases, reading_bases = encode_column(reading_offsets)
    tags, reading_tags = encode_column(reading_offsets + 1)
    return Shard(
        words=block.words,
        no_space_before=block.no_space_before,
        heads=block.heads,
        sentence_starts=np.append(np.flatnonzero(block.starts_sentence), len(block)).astype(np.int32),
        sentence_documents=sentence_documents,
        sentence_numbers=sentence_numbers,
        sentence_ids=_select_sentence_ids(block),
        word_forms=word_forms,
        word_relations=word_relations,
        word_miscs=word_miscs,
        reading_starts=reading_starts,
        reading_bases=reading_bases,
        reading_tags=reading_tags,
        reading_chosen=pc.binary_length(values).to_numpy()[reading_offsets + 2] > 0,
        forms=forms,
        bases=bases,
        relations=relations,
        miscs=miscs,
        tags=tags,
    )


def _select_sentence_ids(block: Block) -> pa.StringArray:
    if block.sentence_ids is not None:
        ids = block.sentence_ids.filter(block.starts_sentence)
        if pc.any(pc.not_equal(ids, "")).as_py():
            return ids
    return pa.array([], pa.string())


def serialize_arrays(arrays: Block | Shard, compression: str | None = None) -> Any:
    """Return `arrays` as one Arrow IPC row, with a list column for each field."""
    columns = {}
    for field in fields(arrays):
        values = getattr(arrays, field.name)
        if not isinstance(values, np.ndarray | pa.Array):
            continue
        if isinstance(values, np.ndarray):  # Arrow's booleans are bit-packed, so NumPy cannot view them
            values = pa.array(values.view(np.uint8) if values.dtype == np.bool_ else values)
        columns[field.name] = pa.ListArray.from_arrays([0, len(values)], values)
    return memoryview(serialize_table(pa.record_batch(columns), compression)).cast("B")


def deserialize_arrays(array_class: type[Arrays], data: memoryview) -> Arrays:
    """Unless they were compressed, the arrays are read-only views of `data`."""
    row = deserialize_table(pa.py_buffer(data))
    arrays = {}
    for name in row.schema.names:
        values = row[name].chunk(0).values
        if values.type != pa.string():
            values = values.to_numpy()
            values = values.view(np.bool_) if values.dtype == np.uint8 else values
        arrays[name] = values
    return array_class(**arrays)
