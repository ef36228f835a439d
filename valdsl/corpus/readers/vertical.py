"""Vertical files, the input of CWB and Sketch Engine: one token per line, between tags such as `<s>` and `<g/>`.

In a dependency tree, ids may be labels, and one line may hold several syntactic words.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.blocks import Block, DocumentStart, compute_sentence_indices, create_empty_heads
from valdsl.corpus.readers.base import Preview, Reader, SplitPattern
from valdsl.corpus.readers.table import (
    BLANK_LINE,
    EMPTY_VALUE,
    INVALID_IDS_MESSAGE,
    INVALID_NUMBER,
    LEMPOS_SUFFIX,
    Table,
    WordColumns,
    parse_sentence_ids,
    read_tables,
)
from valdsl.util.archives import Document
from valdsl.util.arrays import BoolArray, IndexArray, Int32Array
from valdsl.util.errors import DataError

# Letters are given by ranges, as in XML, because `\pL` takes longer to compile than a small file takes to read.
_TAG = r"^<[/?!]?[A-Za-z\x{C0}-\x{1FFF}\x{3001}-\x{D7FF}_-][^\t]*>\t*$"
_BOUNDARY_TAG = r"(?i)^</?(s|sentence|p|doc|text|speech)[ >]"
_DOCUMENT_TAG = r"(?i)^<(doc|text|speech)[ >]"
_SENTENCE_ID = r"""(?i)^<(?:s|sentence)(?:\s[^>]*)?\s(?:xml:)?id\s*=\s*["'](?P<id>[^"']+)"""
_ATTRIBUTE = re.compile(r"""(?<=\s)([\w.:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_NO_SPACE_TAG = r"(?i)^<(g|ns) ?/>"
_SENTENCE_TAG = re.compile(rb"[\r\n](?=<(?:s|sentence)[ >])", re.IGNORECASE)
_PARLAMINT_COLUMNS = ("orth", "_", "base", "pos", "feats", "id", "rel", "_", "_", "_", "head")
_PARLAMINT_FIRST_TOKEN = re.compile(rb'<(?:speech|text) [^\n]{0,200}?id="ParlaMint(?:.*\n\s*<)*+.*\n\s*(.*)')
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


def detect_reader(preview: Preview) -> Reader | None:
    if preview.is_tabular and (preview.has_tag_lines or (preview.columns and not preview.has_auxiliary_name)):
        return create_reader(preview.columns)
    return None


def create_reader(columns: Sequence[str]) -> Reader:
    return Reader(
        "vertical", partial(_read_blocks, columns), lambda document: SplitPattern(_get_sentence_pattern(document))
    )


def _get_sentence_pattern(document: Document) -> re.Pattern[bytes]:
    """Blank lines end sentences only in a file that has no tags for them."""
    return _SENTENCE_TAG if _SENTENCE_TAG.search(b"\n" + document.head.lstrip(b"\xef\xbb\xbf")) else BLANK_LINE


def _detect_columns(head: bytes) -> tuple[str, ...]:
    """Return the columns of a ParlaMint file, or () for another file. Its machine-translated files have no trees."""
    if not (match := _PARLAMINT_FIRST_TOKEN.search(head.replace(b"\r", b"\n"))):
        return ()
    has_trees = match[1].rstrip().count(b"\t") + 1 == len(_PARLAMINT_COLUMNS)
    return _PARLAMINT_COLUMNS if has_trees else _PARLAMINT_COLUMNS[: _PARLAMINT_COLUMNS.index("id")]


def _is_lempos(head: bytes, column: int) -> bool:
    """Return whether nearly all of the first values in `column` have a word-class suffix."""
    rows = (line.strip().split("\t") for line in head[:4096].decode(errors="replace").splitlines())
    values = [row[column] for row in rows if len(row) > max(column, 1)]
    return len(values) > 1 and sum(bool(re.search(LEMPOS_SUFFIX, value)) for value in values) > 0.8 * len(values)


def _read_blocks(columns: Sequence[str], document: Document) -> Iterator[Block]:
    columns = tuple(columns) or _detect_columns(document.head)
    if not columns:
        raise DataError("a vertical file: name its columns in the rule file, such as orth, base, tag")
    if "base" in columns and "lempos" not in columns and _is_lempos(document.head, columns.index("base")):
        columns = tuple("lempos" if column == "base" else column for column in columns)
    sentence_pattern = _get_sentence_pattern(document)
    next_starts, next_no_space = True, False  # the flags of the next token, carried between tables
    document_starts: list[DocumentStart] = []  # carried past a table with no tokens
    for table, lines, is_boundary, is_no_space, word_columns in read_tables(
        document, sentence_pattern, partial(_parse_table, columns)
    ):
        is_blank = table.starts == table.stops
        boundary_counts = np.cumsum(is_boundary | (is_blank & (sentence_pattern is BLANK_LINE)))
        starts_sentence = np.diff(np.append(boundary_counts[lines], boundary_counts[-1]), prepend=-next_starts) > 0
        no_space_before = (
            np.diff(np.append(np.cumsum(is_no_space)[lines], is_no_space.sum()), prepend=-next_no_space) > 0
        )
        tags = np.flatnonzero(is_boundary)
        document_starts += _parse_document_starts(table, tags, lines)
        if word_columns:
            records, words, no_space_after = word_columns
            no_space_before[1:] |= no_space_after
            heads = (
                _parse_heads(table, lines, columns, starts_sentence[:-1])
                if "head" in columns
                else create_empty_heads(len(lines))
            )
            sentence_ids = parse_sentence_ids(table, tags, _SENTENCE_ID, lines)
            yield Block(
                records, words, no_space_before[:-1], starts_sentence[:-1], heads, sentence_ids, document_starts
            )
            document_starts = []
        next_starts, next_no_space = bool(starts_sentence[-1]), bool(no_space_before[-1])


def _parse_document_starts(table: Table, tags: IndexArray, lines: IndexArray) -> Iterator[DocumentStart]:
    from xml.sax.saxutils import unescape  # imports urllib, which would slow the start of every worker

    tags = tags[pc.match_substring_regex(table.get_lines(tags), _DOCUMENT_TAG).to_numpy(zero_copy_only=False)]
    for text, offset in zip(table.get_lines(tags).to_pylist(), np.searchsorted(lines, tags).tolist(), strict=True):
        metadata = {
            key.removeprefix("xml:"): unescape(value, {"&quot;": '"', "&apos;": "'"})
            for key, *values in _ATTRIBUTE.findall(text)
            if (value := "".join(values).strip())
        }
        yield DocumentStart(offset, text.split()[0].strip("<>").lower(), metadata)


def _parse_table(
    columns: Sequence[str], table: Table
) -> tuple[Table, IndexArray, BoolArray, BoolArray, WordColumns | None]:
    """Return the table, its token lines, each line's boundary and no-space flags, and the tokens' records."""
    is_tag, is_boundary, is_no_space = _classify_lines(table)
    lines = np.flatnonzero(~is_tag & (table.starts < table.stops))
    if not len(lines):
        return table, lines, is_boundary, is_no_space, None
    table.reject_lines(lines, table.field_counts[lines] < len(columns), f"too few fields for {', '.join(columns)}")
    if "id" in columns and (expanded := _split_multiword_lines(table, lines, columns)) is not table:
        return _parse_table(columns, expanded)
    records, words, no_space_after = table.parse_words(lines, columns)
    for entity, character in _ENTITIES.items() if b"&" in table.chunk else ():
        records = pc.replace_substring(records, entity, character)
    return table, lines, is_boundary, is_no_space, (records, words, no_space_after)


def _classify_lines(table: Table) -> list[BoolArray]:
    """Return three flags for each line: any tag, a sentence boundary tag, and a no-space tag."""
    lines = np.flatnonzero(table.first_bytes == ord("<"))
    texts = table.get_lines(lines)
    masks = np.zeros((3, len(table.starts)), np.bool_)
    for mask, pattern in zip(masks, (_TAG, _BOUNDARY_TAG, _NO_SPACE_TAG), strict=True):
        mask[lines] = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    return list(masks & masks[0])


def _split_multiword_lines(table: Table, lines: IndexArray, columns: Sequence[str]) -> Table:
    """Return a table with one line for each word of a token whose id is a list, such as `w3|w4`."""
    id_column = columns.index("id")
    is_multiword = pc.match_substring(table.get_fields(lines, id_column), "|").to_numpy(zero_copy_only=False)
    if not is_multiword.any():
        return table
    fragments, start, line_counts = [], 0, np.ones(len(table.starts), np.intp)
    for line in lines[is_multiword].tolist():
        values = [field.split("|") for field in table.get_line(line).split("\t")]
        word_count = line_counts[line] = len(values[id_column])
        if columns[:2] == ("orth", "_") and len(values[1]) == word_count:  # the second column has the words' forms
            values[0] = values[1]
        # A value that all the words share is written once.
        values = [parts if len(parts) == word_count else ["|".join(parts)] * word_count for parts in values]
        rows = "\n".join(map("\t".join, zip(*values, strict=True)))
        fragments += [table.chunk[start : table.starts[line]], rows.encode()]
        start = table.stops[line]
    source_lines = np.repeat(np.arange(len(line_counts)), line_counts)
    return Table(b"".join([*fragments, table.chunk[start:]]), table.first_line, source_lines)


def _parse_heads(table: Table, lines: IndexArray, columns: Sequence[str], starts_sentence: BoolArray) -> Int32Array:
    """Return the head numbers. A root's head is 0 or `-`. A multiword sentence with only `-` has no tree."""
    head_column = columns.index("head")
    heads, labels = table.parse_numbers(lines, head_column), table.get_fields(lines, head_column)
    token_numbers, sentence_numbers = compute_sentence_indices(starts_sentence) + 1, np.cumsum(starts_sentence)
    if "id" in columns:
        ids = table.parse_numbers(lines, columns.index("id"))
        if (ids == INVALID_NUMBER).any():
            prefixes = pa.array(sentence_numbers).cast(pa.string())
            id_keys = pc.binary_join_element_wise(prefixes, table.get_fields(lines, columns.index("id")), "\t")
            first_indices = pc.index_in(id_keys, id_keys).to_numpy()
            table.reject_lines(
                lines, first_indices != np.arange(len(lines)), "two words of the sentence have the same id"
            )
            indices = pc.index_in(pc.binary_join_element_wise(prefixes, labels, "\t"), id_keys).fill_null(-1).to_numpy()
            unresolved = np.where(heads > 0, INVALID_NUMBER, heads)
            heads = np.where(indices >= 0, token_numbers[indices], unresolved).astype(np.int32)
        else:
            table.reject_lines(lines, ids != token_numbers, INVALID_IDS_MESSAGE)
    is_dash = pc.equal(labels, "-").to_numpy(zero_copy_only=False)
    lengths, dash_counts = np.bincount(sentence_numbers), np.bincount(sentence_numbers, is_dash)
    heads[is_dash] = 0
    heads[((dash_counts == lengths) & (lengths > 1))[sentence_numbers]] = EMPTY_VALUE
    return table.validate_heads(lines, heads, starts_sentence)
