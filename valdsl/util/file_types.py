"""File type detection: DuckDB databases and valdsl's outputs by content; hidden, store and PML files by name."""

import os
import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from valdsl.util.errors import DataError

_LAYER_NAME = re.compile(r"(.+)\.([amw])(?:\.gz|\.xz|\.bz2)?", re.DOTALL | re.IGNORECASE)
# Version 0.1 wrote `receipt` and `piece` files, which garbage collection must still remove.
_STORE_FILE_NAME = re.compile(r"[0-9a-f]{32}\.(corpus|shard|matches|record|chunk|partial|lock|receipt|piece)")
_PAGE_BYTES = 4096  # a database is three header pages, followed by blocks of whole pages
_READ_MAGIC_SCRIPT = """
import sys
for path in sys.stdin.buffer.read().split(b"\\0"):
    try:
        with open(path, "rb") as file:
            print(int(file.read(12)[8:] == b"DUCK"))
    except OSError:
        print(0)
"""


class DatabaseFileError(DataError):
    """A DuckDB database was given where a corpus file is expected."""


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def is_store_file(name: str) -> bool:
    return len(name) > 32 and _STORE_FILE_NAME.fullmatch(name) is not None


def parse_layer_name(name: str) -> tuple[str, str] | None:
    """Return the stem and the layer letter if `name` is that of a PML layer file."""
    match = _LAYER_NAME.fullmatch(name)
    return (match[1], match[2].lower()) if match else None


def list_layer_names(stem: str, letter: str) -> list[str]:
    """Return the possible file names of the PML layer `letter` of `stem`."""
    suffixes = (f".{letter}{compression}" for compression in ("", ".gz", ".xz", ".bz2"))
    return [
        stem + variant
        for suffix in suffixes
        for variant in dict.fromkeys((suffix, suffix.upper(), suffix[:2].upper() + suffix[2:]))
    ]


def has_database_size(size: int) -> bool:
    """Test a necessary condition, which avoids the child process of `find_databases` for nearly all other files."""
    return size >= 3 * _PAGE_BYTES and size % _PAGE_BYTES == 0


def find_databases(paths: Sequence[str]) -> set[str]:
    """Return those of the regular files at `paths` that are DuckDB databases.

    DuckDB's lock is a POSIX record lock: closing any descriptor of the file releases it for the whole process. Any
    thread or connection of the caller may hold one, so a child process reads the magic number.
    """
    if not paths:
        return set()
    import subprocess  # rarely needed, and slow to import

    command = [sys.executable, "-I", "-S", "-c", _READ_MAGIC_SCRIPT]
    output = subprocess.check_output(command, input=b"\0".join(map(os.fsencode, paths)), start_new_session=True)
    return {path for path, flag in zip(paths, output.split(), strict=True) if flag == b"1"}


def is_database(path: Path) -> bool:
    return path.is_file() and has_database_size(path.stat().st_size) and bool(find_databases([str(path)]))


REPORT_SIGNATURE = '<meta name="generator" content="valdsl">'

_NUMBER_PATTERN = rb"(?:-?(?:\d+(?:\.\d+)?(?:e[-+]\d+)?|inf)|nan)"


def _build_table_pattern(delimiter: bytes) -> bytes:
    """Match the exact header and rows of an export. The last line is unchecked, since `head` may end inside it."""
    text = rb'(?:"(?:[^"]|"")*+"|[^"\n%b]*+)' % delimiter
    header = delimiter.join([b"verb", b"frame", b"count", b"score"])
    row = delimiter.join([text, text, _NUMBER_PATTERN, _NUMBER_PATTERN + b"?"])
    return rb"%b\r?\n(?:%b\r?\n)*+[^\n]*\Z" % (header, row)


# CRLF is accepted because redirected stdout has it on Windows.
_OUTPUT_PATTERNS = {
    "report": rb"<!doctype html>\s*<html[^>]*>\s*<head>\s*(?:<meta [^>]*>\s*)*?" + re.escape(REPORT_SIGNATURE.encode()),
    "tsv": _build_table_pattern(b"\t"),
    "csv": _build_table_pattern(b","),
    "json": rb'\[\r?\n(?:\]\r?\n\Z|\{"verb": "[^\n]*", "frame": "[^\n]*", "count": [^,\n]+, "score": [^,\n]+\},?\r?\n)',
    "entries-json": rb'\{"format": "valdsl-entries", ',
    "tei": rb"<\?xml [^>]*>\s*<TEI [^>]*>\s*<teiHeader>\s*<fileDesc>\s*<titleStmt><title>[^<]* learned by valdsl<",
    "walenty": rb"% A valence dictionary learned by valdsl\.",
}
# `ValenceFrame` in the MISC column. `Valence=Arg` alone may be a manual mark.
_ANNOTATED_TOKEN = rb"(?m)^(?:\xef\xbb\xbf| )*\d+\t(?:[^\t\n]*\t){8}(?:[^\t\n]*\|)?ValenceFrame="


@cache
def _compile_output_pattern() -> re.Pattern[bytes]:
    """Return a pattern with one group for each of `_OUTPUT_PATTERNS`."""
    return re.compile(b"|".join(b"(%b)" % pattern for pattern in _OUTPUT_PATTERNS.values()))


def identify_output(head: bytes) -> str | None:
    """Return the type of valdsl output that starts with the decompressed bytes `head`, or None for any other file.

    The types are "report", "annotation" and the export formats. An annotated treebank is recognized
    only if `head` reaches its first verb.
    """
    if match := _compile_output_pattern().match(head):
        return list(_OUTPUT_PATTERNS)[(match.lastindex or 0) - 1]
    return "annotation" if b"ValenceFrame=" in head and re.search(_ANNOTATED_TOKEN, head) else None
