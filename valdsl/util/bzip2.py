"""Reads bzip2 with `indexed_bzip2`, which decodes a stream's blocks on several cores."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from valdsl.util.workers import count_cores

_MAX_THREADS = 8  # one parser cannot consume more


@contextmanager
def open_bzip2(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    import indexed_bzip2  # slow to import

    with _translate_errors():
        decoder = indexed_bzip2.IndexedBzip2FileRaw(stream, min(count_cores(), _MAX_THREADS))
    with decoder:
        yield io.BufferedReader(_DecodedStream(decoder))


class _DecodedStream(io.RawIOBase):
    def __init__(self, decoder: io.RawIOBase) -> None:
        self._decoder = decoder

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int | None:
        with _translate_errors():
            return self._decoder.readinto(buffer)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        with _translate_errors():
            return self._decoder.seek(offset, whence)


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Report corrupt data by an OSError, as the other decoders do."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise OSError("invalid bzip2 data") from error
