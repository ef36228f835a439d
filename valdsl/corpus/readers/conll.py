"""CoNLL-U, CoNLL-U Plus and CoNLL-X."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.blocks import Block, DocumentStart, compute_sentence_indices, create_empty_heads
from valdsl.corpus.readers.base import COMPRESSION_SUFFIX, SENTINEL, BatchFormat, Preview, Reader, SplitPattern
from valdsl.corpus.readers.table import BLANK_LINE, INVALID_IDS_MESSAGE, Table, parse_sentence_ids, read_tables
from valdsl.util.archives import Document
from valdsl.util.arrays import BoolArray, IndexArray, copy_spans
from valdsl.util.errors import DataError

STANDARD_COLUMNS = ("id", "orth", "base", "pos", "tag", "feats", "head", "rel", "_", "misc")
COLUMN_HEADER = re.compile(rb"#(?:[ \t]|\xc2\xa0)*global\.columns(?:[ \t]|\xc2\xa0)*=([^\r\n]*)")
_STANDARD_NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_COLUMN_BY_NAME = dict(zip(_STANDARD_NAMES, STANDARD_COLUMNS, strict=True))
_LEADING_COMMENTS = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|#[^\r\n]*+)*+")
_FILE_NAME = re.compile(r"\.(conll[ux]?|conllup|cupt)" + COMPRESSION_SUFFIX, re.IGNORECASE)
_LINE = re.compile(
    r"\d++(?:[-.]\d+)?\t" + r"[^\t]*+\t" * 5 + r"(?:\d+|_)\t|\d+([ ,;]+[^ ]+){5}[ ,;]+\d+([ ,;]+[^ ]+){3}$"
)
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_EMPTY_NODE = re.compile(r"\d+\.\d+")
# A match ends before a sentence's comments: after a line that is no comment, and no range or empty node before word 1.
_SENTENCE_START = re.compile(rb"\n(?! *(?:#|1-|0\.))[^\n]*+\n(?=(?:#[^\n]*+\n)*+ *1[-\t])")
_SENTENCE_ID = r"^#\s*sent_id(?:\s*=\s*|\s+)(?P<id>[^=\s](?:.*\S)?)"
_NEW_DOCUMENT = r"^#\s*newdoc(?:$|[\s_=])"
_COMMENT = re.compile(r"#\s*(newdoc(?:[\s_]+|(?==))|meta::)?([^=]*)(?:=(.*))?")
_SENTENCE_KEY = re.compile(r"sent_id|newpar|text$")


def detect_plus_reader(preview: Preview) -> Reader | None:
    return READER if _find_column_header(preview.document.head) and preview.lines else None


def detect_reader(preview: Preview) -> Reader | None:
    if preview.matches_most_lines(_LINE.match) and (not preview.columns or preview.rows[-1].count("\t") == 9):
        return READER
    # A malformed file with a CoNLL name gets a parse error instead of being read as plain text.
    return READER if preview.lines and _FILE_NAME.search(preview.document.name) and not preview.is_tabular else None


def _find_column_header(head: bytes) -> re.Match[bytes] | None:
    """Search the comments before the first token of a file that starts with `head`."""
    if b"global.columns" not in head:
        return None
    comments = _LEADING_COMMENTS.match(head)
    return COLUMN_HEADER.search(head, 0, comments.end() if comments else 0)


def _parse_columns(header: re.Match[bytes]) -> tuple[str, ...]:
    """Return the declared columns. A project-specific one, such as `PARSEME:MWE`, becomes `_`."""
    return tuple(_COLUMN_BY_NAME.get(name, "_") for name in header[1].decode(errors="replace").upper().split())


def read_columns(head: bytes) -> tuple[str, ...]:
    """Return the columns of the CoNLL-U Plus header in `head`, or STANDARD_COLUMNS if there is none."""
    if not (header := _find_column_header(head)):
        return STANDARD_COLUMNS
    columns = _parse_columns(header)
    standard_columns = [column for column in columns if column != "_"]
    if "orth" not in standard_columns or len(set(standard_columns)) < len(standard_columns):
        line = head.count(b"\n", 0, header.start()) + 1
        raise DataError("`global.columns` must include FORM, and name no column twice", line=line)
    return columns


class _ParsedTable(NamedTuple):
    block: Block
    first_line: int
    first_id: int
    last_id: int


def _get_sentence_pattern(columns: Sequence[str]) -> re.Pattern[bytes]:
    return _SENTENCE_START if columns[0] == "id" else BLANK_LINE


def _read_blocks(document: Document) -> Iterator[Block]:
    previous_id, columns = 0, read_columns(document.head)
    for parsed in filter(None, read_tables(document, _get_sentence_pattern(columns), partial(_parse_table, columns))):
        if parsed.first_id not in (1, previous_id + 1):
            raise DataError(INVALID_IDS_MESSAGE, line=parsed.first_line)
        previous_id = parsed.last_id
        yield parsed.block


def _parse_table(columns: Sequence[str], table: Table) -> _ParsedTable | None:
    is_blank, is_comment = table.starts == table.stops, table.first_bytes == ord("#")
    if columns[0] != "id":  # the first field may be the token `#`
        is_comment &= table.field_counts != len(columns)
    comments = np.flatnonzero(is_comment)
    _check_headers(table, comments, columns)
    lines = np.flatnonzero(~is_comment & ~is_blank)
    for line in lines[table.field_counts[lines] != len(columns)]:
        if (field_count := table.get_line(line).rstrip("\t").count("\t") + 1) != len(columns):
            raise table.create_error(
                f"a CoNLL line has {len(columns)} fields with tabs between them, not {field_count}", line
            )
    if "id" in columns:
        ids = table.parse_numbers(lines, columns.index("id"))
    else:
        ids = compute_sentence_indices(np.diff(np.cumsum(is_blank)[lines], prepend=-1) > 0).astype(np.int32) + 1
    non_word_lines, lines, ids = lines[ids <= 0], lines[ids > 0], ids[ids > 0]
    ranges = _parse_ranges(table, non_word_lines, columns)
    if not len(lines):
        return None
    starts_sentence = ids == 1
    previous_id = ids[0] - 1 if table.first_line > 1 else 0
    table.reject_lines(lines, ~starts_sentence & (np.diff(ids, prepend=previous_id) != 1), INVALID_IDS_MESSAGE)
    records, words, no_space_after = table.parse_words(lines, columns)
    _apply_range_spacing(table, lines, ranges, no_space_after, columns)
    heads = table.parse_numbers(lines, columns.index("head")) if "head" in columns else create_empty_heads(len(lines))
    block = Block(
        records,
        words,
        np.append(False, no_space_after[:-1]),
        starts_sentence,
        table.validate_heads(lines, heads, starts_sentence),
        parse_sentence_ids(table, comments, _SENTENCE_ID, lines),
        _parse_document_starts(table, comments, lines),
    )
    return _ParsedTable(block, table.first_line + int(lines[0]), int(ids[0]), int(ids[-1]))


def _parse_document_starts(table: Table, comments: IndexArray, lines: IndexArray) -> list[DocumentStart]:
    texts, token_offsets = table.get_lines(comments), np.searchsorted(lines, comments)
    is_start = pc.match_substring_regex(texts, _NEW_DOCUMENT).to_numpy(zero_copy_only=False)
    offsets, first_indices = np.unique(token_offsets[is_start], return_index=True)
    starts, stops = np.flatnonzero(is_start)[first_indices], np.searchsorted(token_offsets, offsets, "right")
    return [
        DocumentStart(offset, "newdoc", _parse_metadata(texts[start:stop].to_pylist()))
        for offset, start, stop in zip(offsets.tolist(), starts.tolist(), stops.tolist(), strict=True)
    ]


def _parse_metadata(comments: list[str]) -> dict[str, str]:
    """Parse the comments from `# newdoc` on. After the first about the sentence, only prefixed keys count."""
    metadata, is_in_sentence = {}, False
    for match in filter(None, map(_COMMENT.match, comments)):
        prefix, key, value = (group.strip() for group in match.groups(""))
        is_in_sentence |= not prefix and bool(_SENTENCE_KEY.match(key))
        if value and (prefix or (key and not is_in_sentence and not key.startswith("global."))):
            metadata[key or "id"] = value
    return metadata


def _check_headers(table: Table, comments: IndexArray, columns: Sequence[str]) -> None:
    """Check that repeated headers, as in concatenated files, declare the same `columns`."""
    texts = copy_spans(
        table.data, table.starts[comments], np.minimum(table.starts[comments] + 24, table.stops[comments])
    )
    for line in comments[pc.match_substring(texts.view(pa.binary()), "global.columns").to_numpy(zero_copy_only=False)]:
        if (header := COLUMN_HEADER.match(table.get_line(line).encode())) and _parse_columns(header) != columns:
            raise table.create_error("`global.columns` differs from the columns at the start of the file", line)


def _parse_ranges(table: Table, lines: IndexArray, columns: Sequence[str]) -> list[tuple[int, int, list[str]]]:
    """Return the line, word count and fields of each multiword token. The other `lines` must be empty nodes."""
    ranges = []
    for line in lines.tolist():
        fields = table.get_line(line).split("\t")
        word_id = fields[columns.index("id")]
        if match := _RANGE.fullmatch(word_id):
            ranges.append((line, int(match[2]) - int(match[1]) + 1, fields))
        elif not _EMPTY_NODE.fullmatch(word_id):
            raise table.create_error(f"`{word_id[:40]}` is not a valid word ID", line)
    return ranges


def _apply_range_spacing(
    table: Table,
    lines: IndexArray,
    ranges: list[tuple[int, int, list[str]]],
    no_space_after: BoolArray,
    columns: Sequence[str],
) -> None:
    """Set `no_space_after` inside a token that concatenates its words: `miałem`, but not `du` (`de`, `le`)."""
    form_column = columns.index("orth")
    first_indices = np.searchsorted(lines, [line for line, _, _ in ranges]).tolist()
    for first, (_, word_count, fields) in zip(first_indices, ranges, strict=True):
        last = first + word_count - 1
        if first <= last < len(lines):
            parts = (table.get_line(line).split("\t")[form_column] for line in lines[first : last + 1])
            no_space_after[first:last] = (
                word_count <= len(fields[form_column]) and "".join(parts) == fields[form_column]
            )
            no_space_after[last] = "misc" in columns and "SpaceAfter=No" in fields[columns.index("misc")]


def _prepare_batch(data: bytes) -> tuple[BatchFormat, bytes] | None:
    return None if b"global.columns" in data else (_BATCH_FORMAT, data.removeprefix(BOM_UTF8))


_BATCH_FORMAT = BatchFormat(_read_blocks, f"\n\n1\t{SENTINEL}\t_\t_\t_\t_\t0\t_\t_\t_\n\n".encode())
READER = Reader(
    "conll",
    _read_blocks,
    lambda document: SplitPattern(_get_sentence_pattern(read_columns(document.head))),
    prepare_batch=_prepare_batch,
)
