"""Tokens and blocks. Readers yield blocks, and the store packs them into shards.

A record is a word type (form, relation, MISC and readings) encoded as one string.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from valdsl.util.arrays import BoolArray, Int32Array, compute_offsets, dictionary_encode

MAX_SENTENCE_TOKENS = 2000  # a longer sentence is split and counted; a longer tree is an error
BLOCK_TOKENS = 50_000  # the block size of readers that produce one token at a time

SEPARATOR = "\0"  # between the fields of a record; every reader rejects it in its input
WORD_FIELDS = 3  # form, relation, misc
READING_FIELDS = 3  # base, tag, chosen
CHOSEN = "1"


class Reading(NamedTuple):
    base: str
    tag: str
    chosen: bool


class Token(NamedTuple):
    orth: str
    readings: tuple[Reading, ...]
    no_space_before: bool = False
    head: int = -1
    relation: str = ""
    misc: str = ""


def encode_word(orth: str, readings: Iterable[tuple[str, str, bool]], relation: str = "", misc: str = "") -> str:
    """Return a word type's record, a single string that Arrow can compare, merge and split in bulk."""
    fields = [orth, relation, misc]
    for base, tag, chosen in readings:
        fields += (base, tag, CHOSEN if chosen else "")
    if len(fields) == WORD_FIELDS:
        fields += ("", "", "")
    return normalize("NFC", SEPARATOR.join(fields))


def decode_token(record: str, no_space_before: bool = False) -> Token:
    orth, relation, misc, *fields = record.split(SEPARATOR)
    readings = map(Reading, fields[0::READING_FIELDS], fields[1::READING_FIELDS], map(bool, fields[2::READING_FIELDS]))
    return Token(orth, tuple(readings), no_space_before, relation=relation, misc=misc)


class DocumentStart(NamedTuple):
    """The start of a document inside a file, such as `# newdoc` or `<doc>`."""

    token_offset: int
    element: str  # a document inherits the metadata of the open elements with other names
    metadata: dict[str, str]

    def shift_offset(self, token_count: int) -> "DocumentStart":
        return self._replace(token_offset=self.token_offset + token_count)


@dataclass(frozen=True)
class Block:
    """Tokens in order. A reader's block may start or end inside a sentence."""

    records: pa.StringArray  # word types, from `encode_word`; may include duplicates and unused records
    words: Int32Array  # for each token, an index into `records`
    no_space_before: BoolArray
    starts_sentence: BoolArray
    heads: Int32Array  # as in `Shard.heads`
    sentence_ids: pa.StringArray | None = None  # for each token; empty unless it starts a sentence that has an id
    document_starts: Sequence[DocumentStart] = field(default=(), compare=False)  # only in a reader's own blocks

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, span: slice | Int32Array) -> "Block":
        no_space_before, starts_sentence = self.no_space_before[span], self.starts_sentence[span]
        sentence_ids = self.sentence_ids
        if sentence_ids is not None:
            sentence_ids = sentence_ids[span] if isinstance(span, slice) else sentence_ids.take(span)
        return Block(self.records, self.words[span], no_space_before, starts_sentence, self.heads[span], sentence_ids)

    def drop_unused_records(self) -> "Block":
        """Return the same tokens without unused records. Records are in order of first use."""
        used_indices, words = dictionary_encode(pa.array(self.words))
        return replace(self, records=self.records.take(used_indices), words=words)


def create_empty_heads(token_count: int) -> Int32Array:
    return np.full(token_count, -1, np.int32)


def compute_sentence_indices(starts_sentence: BoolArray) -> NDArray[np.intp]:
    """Return the zero-based index of each token in its sentence."""
    indices = np.arange(len(starts_sentence))
    return indices - np.maximum.accumulate(indices * starts_sentence)


def find_cycles(heads: Int32Array, starts_sentence: BoolArray) -> BoolArray:
    """Flag the tokens from which no root is reachable. Each head must be a token of its sentence."""
    token_count = len(heads)
    sentence_starts = np.arange(token_count) - compute_sentence_indices(starts_sentence)
    ancestors = np.append(np.where(heads > 0, sentence_starts + heads - 1, token_count), token_count)
    for _ in range(MAX_SENTENCE_TOKENS.bit_length()):  # each step doubles the distance
        if ancestors.min() == token_count:
            break
        ancestors = ancestors[ancestors]
    return ancestors[:-1] < token_count


def concatenate_blocks(blocks: Sequence[Block]) -> Block:
    """Concatenate `blocks`, keeping duplicate records."""
    if len(blocks) == 1:
        return blocks[0]
    shares_records = all(block.records is blocks[0].records for block in blocks)
    record_offsets = compute_offsets([0 if shares_records else len(block.records) for block in blocks])
    return Block(
        blocks[0].records if shares_records else pa.concat_arrays([block.records for block in blocks]),
        np.concatenate([block.words + offset for block, offset in zip(blocks, record_offsets, strict=False)]),
        np.concatenate([block.no_space_before for block in blocks]),
        np.concatenate([block.starts_sentence for block in blocks]),
        np.concatenate([block.heads for block in blocks]),
        _concatenate_sentence_ids(blocks),
    )


def _concatenate_sentence_ids(blocks: Sequence[Block]) -> pa.StringArray | None:
    if all(block.sentence_ids is None for block in blocks):
        return None
    return pa.concat_arrays(
        [pa.repeat("", len(block)) if block.sentence_ids is None else block.sentence_ids for block in blocks]
    )


def merge_blocks(blocks: Sequence[Block]) -> Block:
    """Concatenate `blocks`, and deduplicate their records."""
    combined = concatenate_blocks(blocks)
    records, new_indices = dictionary_encode(combined.records)
    return replace(combined, records=records, words=new_indices[combined.words])


class BlockBuilder:
    """Builds a block token by token."""

    def __init__(self) -> None:
        self._records: list[str] = []
        self._token_values: list[int] = []  # no_space_before, starts_sentence and head of each token

    def __len__(self) -> int:
        return len(self._records)

    def add_token(self, record: str, no_space_before: bool, starts_sentence: bool, head: int = -1) -> None:
        self._records.append(record)
        self._token_values += (no_space_before, starts_sentence, head)

    def add_sentence(self, sentence: Iterable[Token]) -> None:
        for index, token in enumerate(sentence):
            record = encode_word(token.orth, token.readings, token.relation, token.misc)
            self.add_token(record, token.no_space_before, index == 0, token.head)

    def take_block(self) -> Block:
        """Return the tokens added since the last call."""
        records, words = dictionary_encode(pa.array(self._records, pa.string()))
        no_space_before, starts_sentence, heads = np.array(self._token_values, np.int32).reshape(-1, 3).T
        self._records, self._token_values = [], []
        return Block(records, words, no_space_before != 0, starts_sentence != 0, heads.copy())


def build_blocks(sentences: Iterable[Iterable[Token]]) -> Iterator[Block]:
    builder = BlockBuilder()
    for sentence in sentences:
        builder.add_sentence(sentence)
        if len(builder) >= BLOCK_TOKENS:
            yield builder.take_block()
    yield builder.take_block()
