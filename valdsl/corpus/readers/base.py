"""The `Reader` interface, and the forms in which readers get a document: a preview, parts, and chunks of lines."""

import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, islice, pairwise
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa

from valdsl.corpus.blocks import Block
from valdsl.util.archives import HEAD_BYTES, Document
from valdsl.util.arrays import IndexArray
from valdsl.util.errors import DataError
from valdsl.util.text import decode_text

CHUNK_BYTES = 8 << 20
MAX_LINE_BYTES = 1 << 20
HEADER_FORMAT = "header"  # a file with only the metadata of the other files in its directory
SENTINEL = "Qzxjvqwzkxqjvz"  # a word that no analyzer splits; a batch that contains it is read file by file
COMPRESSION_SUFFIX = r"(\.gz|\.xz|\.bz2)?$"
_UTF16_BOMS = (BOM_UTF16_LE, BOM_UTF16_BE)
_SPLIT_SEARCH_BYTES = 1 << 18
_PREVIEW_LINE_COUNT = 200
_SPACED_FEATURE = re.compile(r" [\w\[\]]+=")  # as in `Case=Dat Number=Sing`
_AUXILIARY_FILE_NAME = re.compile(
    r"^read_?me([-_.].*)?$"
    r"|^(licen[cs]e|licencja|copying|changelog|contributing|citation|makefile)([-_.][a-z]{2})?"
    r"([-_.](mit|[al]?gpl|cc|apache|bsd|lesser)(?![a-uw-z]).*)?(\.(txt|md|markdown|rst|cff))?"
    + COMPRESSION_SUFFIX
    + r"|\.(bib|cfg|conf|css|csv|dtd|html?|ini|ipynb|js|jsonl?|log|pdf|ps|py|rng|rtf|sh|sql|tex|toml|tsv|vrules|wal"
    r"|xml|xsd|ya?ml)" + COMPRESSION_SUFFIX,
    re.IGNORECASE,
)


class SplitPattern(NamedTuple):
    """Where a file can be split, and the `prefix` and `suffix` that make an inner part a valid file."""

    pattern: re.Pattern[bytes]  # a match ends where a sentence starts
    prefix: bytes = b""
    suffix: bytes = b""


class BatchFormat(NamedTuple):
    """How small files are joined and read as one. Files with equal formats share a batch."""

    read: Callable[[Document], Iterator[Block]]
    separator: bytes  # a sentence whose only token is `SENTINEL`
    prefix: bytes = b""
    suffix: bytes = b""
    # Gets the block and the offsets of its sentinels, and raises DataError if a file would fail when read alone.
    check_documents: Callable[[Block, IndexArray], None] = lambda block, offsets: None


class Reader(NamedTuple):
    format_name: str
    read: Callable[[Document], Iterator[Block]]  # raises DataError with a cause and a line; the caller adds the file
    get_split_pattern: Callable[[Document], SplitPattern | None] = lambda document: None
    plain_text: bool = False
    read_metadata: Callable[[Document], dict[str, str]] = lambda document: {}  # that of the whole file
    # Gets a small file's bytes, and those of its `sibling_layers` as keyword arguments. Returns its format and the
    # bytes to join, or None if it must be read alone.
    prepare_batch: Callable[..., tuple[BatchFormat, bytes | memoryview] | None] | None = None
    sibling_layers: tuple[str, ...] = ()  # what `read` asks of `Document.get_sibling`


@dataclass
class Preview:
    """The input of format detection: the start of a document, and the run's options."""

    document: Document
    columns: Sequence[str]  # of vertical files, as the rule file names them
    analyzer: str  # for plain text: `NAME` or `NAME:MODEL`

    @cached_property
    def text(self) -> str:
        head = self.document.head
        if head.startswith(_UTF16_BOMS):
            return head.decode("utf-16", "replace")
        return head.removeprefix(BOM_UTF8).decode(errors="replace")

    @cached_property
    def lines(self) -> list[str]:
        """The first complete, non-blank lines. A binary file has none."""
        if (text := self.text).count("\0", 0, 1024) > 1:
            return []
        text = text.replace("\r", "\n")
        is_whole = len(self.document.head) < HEAD_BYTES  # otherwise most lines are not needed, so they are split lazily
        lines = text.split("\n") if is_whole else io.StringIO(text[: text.rfind("\n") + 1] or text)
        return [line.strip(" \n") for line in islice(filter(str.strip, lines), _PREVIEW_LINE_COUNT)]

    @cached_property
    def rows(self) -> list[str]:
        """The lines other than tags such as `<s>`."""
        return [line for line in self.lines if not (line[0] == "<" and line.rstrip().endswith(">"))]

    @property
    def has_tag_lines(self) -> bool:
        return "<" in self.text and len(self.rows) < len(self.lines)

    @property
    def starts_with_tag(self) -> bool:
        return self.document.head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")

    @property
    def has_auxiliary_name(self) -> bool:
        """Whether the name is that of a README, a script or the like. Content cannot distinguish these from prose."""
        return bool(_AUXILIARY_FILE_NAME.search(self.document.name))

    @cached_property
    def is_tabular(self) -> bool:
        """Whether most rows are tab-separated fields, or all are single values between tag lines."""
        if "\t" not in self.text and not self.has_tag_lines:
            return False
        rows = [_SPACED_FEATURE.sub("", row) for row in self.rows]
        if 2 * sum("\t" in row.strip() and row.count(" ") <= row.count("\t") for row in rows) > len(rows):
            return True
        has_single_values = not any(" " in row or "<" in row for row in self.rows)
        return bool(self.columns and self.has_tag_lines and rows and has_single_values)

    def matches_most_lines(self, predicate: Callable[[str], object]) -> bool:
        """Return whether there are no tag lines, and most lines other than `#` comments satisfy `predicate`."""
        if self.has_tag_lines:
            return False
        rows = [line for line in self.lines if line[0] != "#"] if "#" in self.text else self.lines
        majority = len(rows) // 2 + 1
        match_count = len(list(filter(predicate, rows[:majority])))
        if 0 < match_count < majority:  # otherwise the remaining rows cannot change the result
            match_count += len(list(filter(predicate, rows[majority:])))
        return match_count >= majority


class FilePart(NamedTuple):
    """A byte range of a large file after decompression, which one worker reads."""

    prefix: bytes
    start: int
    stop: int
    suffix: bytes

    def slice_document(self, document: Document) -> Document:
        @contextmanager
        def open_part() -> Iterator[IO[bytes]]:
            with document.open() as stream:
                yield io.BufferedReader(_PartStream(stream, self))

        part_document = replace(document, open_raw=open_part)
        part_document.head = document.head  # every part must get the same columns and dialect
        return part_document


def split_file(document: Document, file_bytes: int, part_bytes: int, split_pattern: SplitPattern) -> list[FilePart]:
    """Return parts of about `part_bytes`.

    A match may be spurious, as inside a comment. Then a part fails to parse, and the caller reads the whole file.
    """
    pattern, prefix, suffix = split_pattern
    starts = [0]
    with document.open() as stream:
        for offset in range(part_bytes, file_bytes - part_bytes // 2, part_bytes):
            stream.seek(offset)
            if match := pattern.search(stream.read(min(part_bytes, _SPLIT_SEARCH_BYTES))):
                starts.append(offset + match.end())
    return [
        FilePart(prefix if start else b"", start, stop, suffix if stop < file_bytes else b"")
        for start, stop in pairwise([*starts, file_bytes])
    ]


class PartStripe(NamedTuple):
    """Every `step`th part of a compressed file from the index `start`, which one worker reads in one pass."""

    start: int
    step: int
    part_bytes: int
    split_pattern: SplitPattern

    def iterate_parts(self, document: Document) -> Iterator[Document]:
        """Yield the stripe's parts. As in `split_file`, one that fails to parse may have a spurious bound."""
        pattern, prefix, suffix = self.split_pattern
        start_text = b""
        with document.open() as stream:
            for index in count():
                body, window = stream.read(self.part_bytes), stream.read(_SPLIT_SEARCH_BYTES)
                if match := pattern.search(window):
                    end_text, next_start_text = window[: match.end()] + suffix, prefix + window[match.end() :]
                elif len(window) < _SPLIT_SEARCH_BYTES:
                    end_text = window
                else:
                    raise DataError(f"no sentence starts within {_SPLIT_SEARCH_BYTES} bytes")
                if index % self.step == self.start:
                    part = replace(document, open_raw=partial(io.BytesIO, b"".join([start_text, body, end_text])))
                    part.head = document.head
                    yield part
                if not match:
                    return
                start_text = next_start_text


class _PartStream(io.RawIOBase):
    def __init__(self, stream: IO[bytes], part: FilePart) -> None:
        self._stream: Any = stream
        self._part = part
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (self._position if whence == io.SEEK_CUR else 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        prefix, start, stop, suffix = self._part
        file_offset = start + self._position - len(prefix)
        if start <= file_offset < stop:
            self._stream.seek(file_offset)
            byte_count: int = self._stream.readinto(memoryview(buffer)[: stop - file_offset])
        else:
            data = (prefix[self._position :] if file_offset < start else suffix[file_offset - stop :])[: len(buffer)]
            byte_count = len(data)
            buffer[:byte_count] = data
        self._position += byte_count
        return byte_count


def read_chunks(document: Document, chunk_bytes: int = 0, is_prose: bool = False) -> Iterator[tuple[bytes, int]]:
    """Yield UTF-8 chunks that end with a line feed, each with the number of its first line.

    If `is_prose`, a line over MAX_LINE_BYTES is split after a space.
    """
    if document.head.startswith(_UTF16_BOMS):
        raise DataError("the file is in UTF-16; save it as UTF-8")
    chunk_bytes, remainder, line_number = chunk_bytes or CHUNK_BYTES, b"", 1
    with document.open() as stream:
        while True:
            # Completing the last line avoids copying the chunk twice.
            new_data = stream.read(chunk_bytes) + stream.readline(chunk_bytes // 1000)
            data = remainder + new_data
            end = find_last_line_end(data) if new_data else len(data)
            if len(data) - end > MAX_LINE_BYTES:
                end = data.rfind(b" ") + 1 if is_prose else end
                if len(data) - end > MAX_LINE_BYTES:
                    cause = f"a {'word' if is_prose else 'line'} is over {MAX_LINE_BYTES >> 20} MB long"
                    raise DataError(cause, line=line_number + data.count(b"\n", 0, end))
            data, remainder = data[:end], data[end:]
            if b"\r" in data:
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            data = data.removeprefix(BOM_UTF8) if line_number == 1 else data
            if data:
                _validate_text(data, line_number)
                yield (data if new_data or data.endswith(b"\n") else data + b"\n"), line_number
                line_number += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            if not new_data:
                return


def find_last_line_end(data: bytes) -> int:
    """Return the offset after the last complete line. A trailing carriage return may be the first half of CRLF."""
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1


def is_utf8(data: pa.Buffer) -> bool:
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    try:
        pa.StringArray.from_buffers(1, offsets, data).validate(full=True)  # faster than decoding
    except pa.ArrowInvalid:
        return False
    return True


def _validate_text(data: bytes, line_number: int) -> None:
    if (offset := data.find(b"\0")) >= 0:
        raise DataError("the text contains a NUL byte", line=line_number + data.count(b"\n", 0, offset))
    if not is_utf8(pa.py_buffer(data)):
        decode_text(BOM_UTF8 + data, first_line=line_number)  # raises, with the line; the BOM forces UTF-8
