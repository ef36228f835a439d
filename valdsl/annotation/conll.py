"""Detect treebank files, and write annotations into the MISC column of a CoNLL file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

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
from valdsl.corpus.readers import conll, detect_reader
from valdsl.corpus.readers.base import find_last_line_end
from valdsl.corpus.readers.conll import COLUMN_HEADER, STANDARD_COLUMNS, read_columns
from valdsl.corpus.store.files import list_files
from valdsl.util.archives import create_document, iterate_documents, open_file
from valdsl.util.arrays import Array, copy_spans
from valdsl.util.errors import DataError
from valdsl.util.workers import Workers

_CHUNK_BYTES = 2**21
_PADDING = " \ufeff\r\n"
_DEPS_INDEX = STANDARD_COLUMNS.index("_")
_HEADER_LINE = re.compile(rb"(?:\A|(?<=[\r\n]))(?:\xef\xbb\xbf| )*" + COLUMN_HEADER.pattern)
_CHANGED_FILE_MESSAGE = "the file has changed since it was read; annotate it again"


class _Lines:
    """The lines of a chunk, as byte offsets. `starts` and `stops` exclude padding and line ends."""

    def __init__(self, chunk: bytes) -> None:
        self.chunk, self.data = chunk, np.frombuffer(chunk, np.uint8)
        data = self.data
        is_end = data == ord("\n")
        if b"\r" in chunk:
            is_end[:-1] |= (data[:-1] == ord("\r")) & ~is_end[1:]
        is_end[-1] = True
        bounds = np.append(0, np.flatnonzero(is_end) + 1)
        self.starts, self.stops = bounds[:-1].copy(), bounds[1:] - (data.take(bounds[1:] - 1) == ord("\n"))
        # A line that starts and ends with printable ASCII is neither padded nor blank.
        signed_bytes = data.view(np.int8)
        others = np.flatnonzero(
            np.minimum(signed_bytes.take(self.starts), signed_bytes.take(self.stops - 1)) <= ord(" ")
        )
        trimmed = pc.utf8_ltrim(copy_spans(data, bounds[others], bounds[others + 1]), _PADDING)
        self.starts[others] = bounds[others + 1] - pc.binary_length(trimmed).to_numpy()
        self.stops[others] = self.starts[others] + pc.binary_length(pc.utf8_rtrim(trimmed, _PADDING)).to_numpy()
        self.is_blank = self.starts == self.stops
        self.is_blank[others] |= pc.utf8_is_space(trimmed).to_numpy(zero_copy_only=False)
        self.is_comment = (data.take(self.starts, mode="clip") == ord("#")) & ~self.is_blank
        self._tabs = np.append(np.flatnonzero(data == ord("\t")), len(data))
        self._first_tabs = np.searchsorted(self._tabs, bounds)
        self.field_counts = np.diff(self._first_tabs) + 1

    def get_field_spans(self, lines: Array, index: int) -> tuple[Array, Array]:
        """Return the offsets of field `index` in `lines`. A line without that field gets an empty span at its end."""
        tabs = np.minimum(self._first_tabs[lines] + index, len(self._tabs) - 1)
        starts = self._tabs[tabs - 1] + 1 if index else self.starts[lines]
        stops = np.minimum(self._tabs[tabs], self.stops[lines])
        return np.where(index < self.field_counts[lines], starts, stops), stops

    def find_numbers(self, lines: Array, index: int) -> Array:
        """Return those of `lines` whose field `index` is a number."""
        starts, stops = self.get_field_spans(lines, index)
        candidates = np.flatnonzero(self.data.take(starts, mode="clip") - ord("0") <= 9)
        fields = copy_spans(self.data, starts.take(candidates), stops.take(candidates))
        return lines.take(candidates).compress(pc.ascii_is_decimal(fields).to_numpy(zero_copy_only=False))


class _Chunk(NamedTuple):
    lines: _Lines
    rows: Array  # the indices of the lines with fields
    words: Array  # those of them that are not ranges or empty nodes
    conll_x_lines: Array  # those with a number where CoNLL-U has DEPS


def copy_annotated(path: Path, shards: Iterable[AnnotatedShard], workers: Workers) -> Iterator[memoryview]:
    """Yield the UTF-8 text of `path`, whose words `shards` hold, with their annotations in place of any existing ones.

    A missing MISC column is added. All other text is unchanged.
    """
    columns = read_columns(create_document(path).head)
    with open_file(path) as stream:
        chunks = workers.map(partial(_parse_chunk, columns), _read_lines(stream), threads=True)
        tasks = _assign_attributes(path, chunks, (attributes for _, attributes in shards))
        yield from workers.map(lambda task: _annotate_chunk(columns, *task), tasks, threads=True)


def _read_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield chunks of whole lines. Unlike `read_chunks`, this keeps line ends and the byte order mark."""
    remainder = b""
    while new_data := stream.read(_CHUNK_BYTES) + stream.readline(_CHUNK_BYTES):
        data = remainder + new_data
        end = find_last_line_end(data)
        if end:
            yield data[:end]
        remainder = data[end:]
    if remainder:
        yield remainder


def _parse_chunk(columns: Sequence[str], data: bytes) -> _Chunk:
    if "misc" not in columns:
        data = _HEADER_LINE.sub(lambda header: header[0].rstrip() + b" MISC", data)
    lines = _Lines(data)
    is_comment = lines.is_comment & ((columns[0] == "id") | (lines.field_counts != len(columns)))
    rows = np.flatnonzero(~is_comment & ~lines.is_blank)
    words = lines.find_numbers(rows, columns.index("id")) if "id" in columns else rows
    return _Chunk(
        lines, rows, words, lines.find_numbers(rows, _DEPS_INDEX) if columns is STANDARD_COLUMNS else rows[:0]
    )


def _assign_attributes(
    path: Path, chunks: Iterable[_Chunk], shard_attributes: Iterator[pa.StringArray]
) -> Iterator[tuple[_Chunk, pa.StringArray]]:
    """Yield each of `chunks` with the attributes of its words."""
    pending, first_line = pa.array([], pa.string()), 1
    for chunk in chunks:
        if len(chunk.conll_x_lines):
            cause = "the last column is CoNLL-X's PDEPREL, so there is no MISC to write in"
            raise DataError(cause, path, first_line + int(chunk.conll_x_lines[0]))
        while len(pending) < len(chunk.words):
            if (attributes := next(shard_attributes, None)) is None:
                raise DataError(_CHANGED_FILE_MESSAGE, path)
            pending = pa.concat_arrays([pending, attributes])
        yield chunk, pending[: len(chunk.words)]
        pending, first_line = pending[len(chunk.words) :], first_line + len(chunk.lines.starts)
    if len(pending) or next(shard_attributes, None):
        raise DataError(_CHANGED_FILE_MESSAGE, path)


def _annotate_chunk(columns: Sequence[str], chunk: _Chunk, attributes: pa.StringArray) -> memoryview:
    """Return the text of `chunk`, with `attributes` in the MISC fields of its words."""
    lines, rows, words, _ = chunk
    has_misc = "misc" in columns
    if has_misc and b"Valence" not in lines.chunk:  # then only the words with attributes change
        rows = words.compress(pc.binary_length(attributes).to_numpy() > 0)
    starts, stops = lines.get_field_spans(rows, columns.index("misc") if has_misc else len(columns) - 1)
    starts = starts if has_misc else stops
    word_indices = np.full(len(lines.starts), len(words), np.int32)
    word_indices[words] = np.arange(len(words))
    new_attributes = pa.concat_arrays([attributes, pa.array([""])]).take(word_indices[rows])
    old_fields = copy_spans(lines.data, starts, stops)
    fields = join_attributes(remove_annotations(old_fields), new_attributes)
    if has_misc:
        fields = pc.if_else(pc.equal(fields, old_fields), fields, fill_empty_fields(fields))
    else:
        fields = pc.binary_join_element_wise("", fill_empty_fields(fields), "\t")
    unchanged = copy_spans(lines.data, np.append(0, stops), np.append(starts, len(lines.data)))
    return concatenate_strings(unchanged, pa.concat_arrays([fields, pa.array([""])]))


def is_treebank(path: Path) -> bool:
    """Return whether `path`, or any file in that directory or archive, is readable CoNLL or PML."""
    with suppress(DataError):
        for file in list_files(str(path), str(Path.cwd())):
            for document in iterate_documents(create_document(Path(file.path))):
                if (reader := detect_reader(document, ())) and reader.format_name in ("conll", "pml"):
                    return True
    return False


def is_conll_file(path: Path) -> bool:
    """Return whether `path` is one CoNLL file, which may be compressed, and not an archive or a directory."""
    with suppress(DataError):
        for document in iterate_documents(create_document(path)) if path.is_file() else ():
            return not document.member and detect_reader(document, ()) is conll.READER
    return False
