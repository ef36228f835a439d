"""Vectorized parsing of tab-separated lines with one token each, shared by the CoNLL and vertical readers."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import TypeVar
from unicodedata import is_normalized, normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.blocks import (
    CHOSEN,
    MAX_SENTENCE_TOKENS,
    SEPARATOR,
    compute_sentence_indices,
    create_empty_heads,
    find_cycles,
)
from valdsl.corpus.readers.base import read_chunks
from valdsl.util.archives import Document
from valdsl.util.arrays import BoolArray, IndexArray, Int32Array, copy_spans, dictionary_encode
from valdsl.util.errors import DataError
from valdsl.util.workers import Workers

Result = TypeVar("Result")
WordColumns = tuple[pa.StringArray, Int32Array, BoolArray]

EMPTY_VALUE, INVALID_NUMBER = -1, -2  # from `Table.parse_numbers`, for `_` and for any other non-number
INVALID_IDS_MESSAGE = "the words are not numbered 1, 2, 3..."
BLANK_LINE = re.compile(rb"\n\r?\n")
_TAB, _LINE_FEED, _SPACE = b"\t\n "
_THREAD_COUNT = 2  # threads, since a compressed file cannot be split among processes
_MAX_DIGITS = 9
_COMBINING_LEAD_BYTE = 0xCC  # the lead byte of U+0300; text of lower characters is always in NFC
_MAX_TREE_LINES = 10 * MAX_SENTENCE_TOKENS
_PADDING = re.compile(rb"^[ \t]+$|^(?: |\xef\xbb\xbf)+|(?<! ) +$", re.MULTILINE)
LEMPOS_SUFFIX = r"(.)-[A-Za-z]$"  # Sketch Engine's lemma with a word-class suffix: `kawa-n`
_NO_SPACE_AFTER = r"(^|\|)SpaceAfter=No(\||$)"


class Table:
    """The lines of a chunk. A `lines` parameter is an array of increasing line indices."""

    def __init__(self, chunk: bytes, first_line: int, source_lines: IndexArray | None = None) -> None:
        """`source_lines` maps the lines of a rewritten chunk to those of the original."""
        self._source_lines = source_lines
        self._index_fields(chunk)
        has_leading_padding = any((self.first_bytes == byte).any() for byte in (_SPACE, _TAB, 0xEF))
        if has_leading_padding or (self.data.take(self.stops - 1) == _SPACE).any():
            self._index_fields(_PADDING.sub(b"", chunk))
        self.first_line = first_line

    def _index_fields(self, chunk: bytes) -> None:
        self.chunk, self.data = chunk, np.frombuffer(chunk, np.uint8)
        delimiters = np.flatnonzero(self.data - _TAB <= _LINE_FEED - _TAB)
        self._field_ends = np.empty(len(delimiters) + 1, np.int32)  # starts with a sentinel, -1
        self._field_ends[0], self._field_ends[1:] = -1, delimiters
        line_ends = np.append(0, np.flatnonzero(self.data.take(delimiters) == _LINE_FEED) + 1)
        self._first_fields, self.field_counts = line_ends[:-1], np.diff(line_ends)
        line_bounds = self._field_ends.take(line_ends)
        self.starts, self.stops = line_bounds[:-1] + 1, line_bounds[1:]
        self.first_bytes = self.data.take(self.starts)

    def create_error(self, cause: str, line: int) -> DataError:
        source_line = line if self._source_lines is None else self._source_lines[line]
        return DataError(cause, line=self.first_line + int(source_line))

    def get_line(self, line: int) -> str:
        return self.chunk[self.starts[line] : self.stops[line]].decode()

    def get_lines(self, lines: IndexArray) -> pa.StringArray:
        return copy_spans(self.data, self.starts[lines], self.stops[lines])

    def get_line_tails(self, lines: IndexArray, column: int) -> pa.StringArray:
        """Return each line from `column` on, with its line feed."""
        starts = self._field_ends[column:].take(self._first_fields.take(lines)) + 1
        return copy_spans(self.data, starts, self.stops.take(lines) + 1)

    def _get_delimiters(self, lines: IndexArray, column: int) -> tuple[Int32Array, Int32Array]:
        """Return the offsets of the delimiters before and after the field `column` of each of `lines`."""
        first_fields = self._first_fields.take(lines)
        return self._field_ends[column:].take(first_fields), self._field_ends[column + 1 :].take(first_fields)

    def get_fields(self, lines: IndexArray, column: int) -> pa.StringArray:
        before, after = self._get_delimiters(lines, column)
        return copy_spans(self.data, before + 1, after)

    def find_empty_fields(self, lines: IndexArray, column: int) -> BoolArray:
        before, after = self._get_delimiters(lines, column)
        is_empty: BoolArray = after - before == 1
        return is_empty

    def parse_numbers(self, lines: IndexArray, column: int) -> Int32Array:
        before, after = self._get_delimiters(lines, column)
        offsets, lengths = after - np.intp(1), after - before - 1
        is_invalid = (lengths == 0) | (lengths > _MAX_DIGITS)
        is_underscore = (lengths == 1) & (self.data.take(offsets) == ord("_"))
        values = np.zeros(len(lines), np.int32)
        for exponent in range(min(lengths.max(initial=0), _MAX_DIGITS)):
            digits = (self.data.take(offsets) - ord("0")) * (lengths > exponent)
            is_invalid |= digits > 9
            values += digits * np.int32(10**exponent)
            offsets -= 1
        values[is_invalid] = INVALID_NUMBER
        values[is_underscore] = EMPTY_VALUE
        return values

    def parse_words(self, lines: IndexArray, columns: Sequence[str]) -> WordColumns:
        """Return the distinct records, each line's record index, and each line's `SpaceAfter=No` flag."""
        is_textual = np.array([name not in ("id", "head", "_") for name in columns])
        run_bounds = np.flatnonzero(np.diff(is_textual, prepend=False, append=False))
        first_fields = self._first_fields[lines]
        bounds = np.stack([self._field_ends[bound:].take(first_fields) for bound in run_bounds], axis=1) + 1
        bounds[:, -1] -= 1  # the other runs of text columns keep their trailing tab
        texts, words = dictionary_encode(
            copy_spans(self.data, bounds[:, ::2].ravel(), bounds[:, 1::2].ravel(), len(run_bounds) // 2)
        )
        names, values = list(compress(columns, is_textual)), pc.split_pattern(texts, "\t").values
        fields = {name: values.take(np.arange(index, len(values), len(names))) for index, name in enumerate(names)}
        records, no_space_after = _build_records(fields)
        return records, words, no_space_after[words]

    def validate_heads(self, lines: IndexArray, heads: Int32Array, starts_sentence: BoolArray) -> Int32Array:
        """Return `heads`, or raise DataError unless they form a tree in each sentence."""
        if (heads == EMPTY_VALUE).all():
            return create_empty_heads(len(lines))
        token_indices = compute_sentence_indices(starts_sentence)
        sentence_starts = np.arange(len(lines)) - token_indices
        lengths = np.diff(np.flatnonzero(token_indices == 0), append=len(lines))
        self.reject_lines(lines, heads == INVALID_NUMBER, "the head is not a number or the id of a word")
        self.reject_lines(
            lines, (heads < 0) != (heads[sentence_starts] < 0), "only some words of the sentence have a head"
        )
        # Only an overlong sentence can start in a previous table.
        is_overlong = (token_indices >= MAX_SENTENCE_TOKENS) | ~starts_sentence[sentence_starts]
        self.reject_lines(lines, (heads >= 0) & is_overlong, f"a tree has more than {MAX_SENTENCE_TOKENS} tokens")
        self.reject_lines(lines, heads > np.repeat(lengths, lengths), "the head is not a word of the sentence")
        self.reject_lines(lines, find_cycles(heads, starts_sentence), "the heads form a cycle")
        return heads

    def reject_lines(self, lines: IndexArray, is_invalid: BoolArray, cause: str) -> None:
        if is_invalid.any():
            raise self.create_error(cause, lines[np.argmax(is_invalid)])


def parse_sentence_ids(
    table: Table, header_lines: IndexArray, pattern: str, token_lines: IndexArray
) -> pa.StringArray | None:
    """Return `Block.sentence_ids`: the group `id` of `pattern` in each of `header_lines`, at the next token."""
    matches = pc.extract_regex(table.get_lines(header_lines), pattern)
    if matches.null_count == len(matches):
        return None
    match_indices = np.flatnonzero(matches.is_valid().to_numpy(zero_copy_only=False))
    indices = np.full(len(token_lines) + 1, len(matches), np.int32)
    indices[np.searchsorted(token_lines, header_lines[match_indices])] = match_indices
    return pa.concat_arrays([matches.field("id"), pa.array([""])]).take(indices[:-1])


def _build_records(fields: dict[str, pa.StringArray]) -> tuple[pa.StringArray, BoolArray]:
    orth = fields["orth"]

    def get_column(name: str) -> pa.StringArray:
        if name not in fields:
            return pa.repeat("", len(orth))
        is_empty = pc.equal(fields[name], "_")
        if name == "base":  # `_` is a real lemma if the form is also `_`
            is_empty = pc.and_(is_empty, pc.not_equal(orth, "_"))
        return pc.if_else(is_empty, "", fields[name])

    base, tag = get_column("base"), get_column("tag")
    if "lempos" in fields and "base" not in fields:
        base = pc.replace_substring_regex(get_column("lempos"), LEMPOS_SUFFIX, r"\1")
    if "pos" in fields or "feats" in fields:
        tag = pc.binary_join_element_wise(tag, get_column("pos"), get_column("feats"), "\t")
        tag = pc.if_else(pc.equal(tag, "\t\t"), "", tag)
    chosen = pc.if_else(pc.and_(pc.equal(base, ""), pc.equal(tag, "")), "", CHOSEN)
    miscs, misc_indices = dictionary_encode(get_column("misc"))
    no_space_after = pc.match_substring_regex(miscs, _NO_SPACE_AFTER).to_numpy(zero_copy_only=False)[misc_indices]
    miscs = pc.utf8_trim(pc.replace_substring_regex(miscs, _NO_SPACE_AFTER, "|"), "|").take(misc_indices)
    records = pc.binary_join_element_wise(orth, get_column("rel"), miscs, base, tag, chosen, SEPARATOR)
    return normalize_records(records), no_space_after


def normalize_records(records: pa.StringArray) -> pa.StringArray:
    """Convert `records` to NFC. Only those with a character from U+0300 up need a check."""
    _, offsets, text = records.buffers()
    starts = np.frombuffer(offsets, np.int32, len(records) + 1)
    needs_check = np.frombuffer(text, np.uint8, starts[-1]) >= _COMBINING_LEAD_BYTE
    candidates = records.filter(np.logical_or.reduceat(needs_check, starts[:-1]))
    if is_normalized("NFC", str(candidates.buffers()[2], "utf-8", "ignore")):
        return records
    return pa.array([normalize("NFC", record) for record in records.to_pylist()], pa.string())


def read_tables(
    document: Document, sentence_pattern: re.Pattern[bytes], parse: Callable[[Table], Result]
) -> Iterator[Result]:
    """Yield the result of `parse` for each table, computed in threads."""
    with Workers(_THREAD_COUNT) as workers:
        yield from workers.map(
            lambda chunk: parse(Table(*chunk)), _read_sentence_chunks(document, sentence_pattern), threads=True
        )


def _read_sentence_chunks(document: Document, sentence_pattern: re.Pattern[bytes]) -> Iterator[tuple[bytes, int]]:
    """Yield chunks that end at a match of `sentence_pattern`, unless a sentence exceeds _MAX_TREE_LINES."""
    pending: bytes | memoryview = b""
    pending_line = 1
    for chunk, line in read_chunks(document):
        start = 0
        if pending:
            match = sentence_pattern.search(chunk)
            start = match.end() if match else len(chunk)
            pending = b"".join((pending, chunk[:start]))
            if not match and pending.count(b"\n") < _MAX_TREE_LINES:
                continue
            yield pending, pending_line
        pending, pending_line = memoryview(chunk)[start:], line + chunk.count(b"\n", 0, start)
    if pending:
        yield bytes(pending), pending_line
