"""Atomic replacement of output files."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TextIO

from valdsl.util.errors import DataError

_Compressor = Callable[[IO[bytes]], Any]
_COMPRESSORS: dict[str, _Compressor] = {
    ".gz": lambda raw: gzip.GzipFile("", "wb", 6, raw, mtime=0),
    ".xz": partial(lzma.open, mode="wb"),
    ".bz2": partial(bz2.open, mode="wb"),
}


def get_format_suffix(path: Path) -> str:
    """Return the lower-case extension of `path` before any compression suffix: `json` for `x.json.gz`."""
    uncompressed = path.with_suffix("") if path.suffix.lower() in _COMPRESSORS else path
    return uncompressed.suffix.lower().removeprefix(".")


@contextmanager
def write_atomically(path: Path) -> Iterator[TextIO]:
    """Yield a UTF-8 stream, compressed according to the suffix of `path`, that replaces `path` on success."""
    compress: _Compressor = _COMPRESSORS.get(path.suffix.lower(), lambda raw: raw)
    with (
        get_temporary_path(path) as temporary_path,
        temporary_path.open("wb") as raw,
        io.TextIOWrapper(compress(raw), "utf-8", newline="") as stream,
    ):
        yield stream


@contextmanager
def get_temporary_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path that is renamed to `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # a device or a pipe
        yield path
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise DataError("the output directory does not exist", path.parent)
    with tempfile.TemporaryDirectory(prefix=".valdsl-", dir=target.parent) as directory:
        temporary_path = Path(directory, target.name)
        yield temporary_path
        with temporary_path.open("r+b") as file:
            os.fsync(file.fileno())  # otherwise a power failure could leave the new name with no data
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
