"""The archive reader: the documents in a file, which may be compressed or be a zip or tar archive."""

import io
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from valdsl.util.bzip2 import open_bzip2
from valdsl.util.errors import DataError
from valdsl.util.file_types import (
    DatabaseFileError,
    has_database_size,
    is_database,
    is_hidden,
    is_store_file,
    list_layer_names,
    parse_layer_name,
)

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

HEAD_BYTES = 1 << 16  # the prefix from which a format is detected
SMALL_FILE_BYTES = 1 << 19  # a file up to this size is read at once
MAX_NESTING = 3  # archives in archives
_MAX_BUFFERED_BYTES = 1 << 24  # larger tar members are streamed; seeking back in a tar decompresses it again
_READ_AHEAD_BYTES = 1 << 24  # as much as the XML reader takes at once
_GZIP_MAGIC = b"\x1f\x8b"
_BZIP2_MAGICS = tuple(b"BZh%d" % level for level in range(1, 10))
_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (_GZIP_MAGIC,): igzip.open,
    (b"\xfd7zXZ\0",): lzma.open,
    _BZIP2_MAGICS: open_bzip2,
}
_COMPRESSION_MAGICS = sum(_DECOMPRESSORS, ())
_CORRUPTION_ERRORS: tuple[Any, ...] = (
    OSError,
    EOFError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


@dataclass
class Document:
    """A file on disk or an archive member. `open` yields its decompressed bytes."""

    member: str  # its path inside the archive, after a slash; empty for a file on disk
    name: str  # the last component of its path
    open_raw: Opener
    get_sibling: Callable[[str], "Document | None"] = field(default=lambda layer: None)  # other layers of a PML text

    @contextmanager
    def open(self, read_ahead: bool = False) -> Iterator[IO[bytes]]:
        """With `read_ahead`, another thread decompresses a large file, and the stream cannot seek."""
        with _translate_errors(), self.open_raw() as stream, _open_decompressed(stream) as decompressed:
            if read_ahead and decompressed is not stream and len(self.head) == HEAD_BYTES:
                with ThreadPoolExecutor(1) as executor:
                    yield cast(IO[bytes], _ReadAheadStream(decompressed, executor))
            else:
                yield decompressed

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    """Open `path`, decompressing gzip, xz and bzip2. Corrupt data raises a DataError that names `path`."""
    with _translate_errors(path), create_document(path).open() as stream:
        yield stream


class _ReadAheadStream(io.RawIOBase):
    def __init__(self, stream: IO[bytes], executor: ThreadPoolExecutor) -> None:
        self._request_data: Callable[[], Future[bytes]] = lambda: executor.submit(stream.read, _READ_AHEAD_BYTES)
        self._next_data, self._data = self._request_data(), io.BytesIO()

    def readinto(self, buffer: Any, /) -> int:
        if (byte_count := self._data.readinto(buffer)) or not len(buffer):
            return byte_count
        self._data = io.BytesIO(self._next_data.result())
        self._next_data = self._request_data()
        return self._data.readinto(buffer)


class _ProgressFile(io.FileIO):
    def __init__(self, path: Path, on_read: Callable[[int], None]) -> None:
        super().__init__(path)
        self._on_read = on_read

    def readinto(self, buffer: Any, /) -> int:
        self._on_read(self.tell())
        return super().readinto(buffer) or 0


def create_document(path: Path, on_read: Callable[[int], None] | None = None) -> Document:
    """`on_read` is called with the file offset before each read. Raises DatabaseFileError if `path` is a database."""
    if is_database(path):
        raise DatabaseFileError("is a DuckDB database, not a corpus or dictionary file", path)

    def open_raw() -> IO[bytes]:
        return io.BufferedReader(_ProgressFile(path, on_read)) if on_read else path.open("rb")

    return Document("", path.name, open_raw, partial(_find_sibling, path))


def load_document(path: str, size: int, on_read: Callable[[int], None] | None = None) -> Document:
    """Like `create_document` for a file of `size` bytes, but a small file is read at once, with fewer system calls."""
    if size > SMALL_FILE_BYTES or has_database_size(size):
        return create_document(Path(path), on_read)
    with io.FileIO(path) as file:
        data = file.read(size + 1)
        if len(data) != size:  # the file has changed, or the read was partial
            data += file.readall()
    document = Document("", path.rpartition(os.sep)[2], partial(io.BytesIO, data), partial(_find_sibling, path))
    if not data.startswith(_COMPRESSION_MAGICS):
        document.head = data[:HEAD_BYTES]
    return document


def create_memory_document(data: bytes, siblings: dict[str, bytes]) -> Document:
    documents = {layer: create_memory_document(sibling, {}) for layer, sibling in siblings.items()}
    return Document("", "", partial(io.BytesIO, data), documents.get)


def _find_sibling(path: Path | str, layer: str) -> Document | None:
    path = Path(path)
    layer_name = parse_layer_name(path.name)
    sibling_paths = map(path.with_name, list_layer_names(layer_name[0], layer) if layer_name else ())
    return next((create_document(other) for other in sibling_paths if other.is_file()), None)


def is_compressed(path: Path) -> bool:
    """Return whether `path` is compressed or an archive, and so cannot be read from an arbitrary offset."""
    start = _read_start(path)
    return start.startswith(_COMPRESSION_MAGICS) or _is_zip(start) or _is_tar(start)


def is_gzipped(path: Path) -> bool:
    return _read_start(path).startswith(_GZIP_MAGIC)


def is_bzipped(path: Path) -> bool:
    return _read_start(path).startswith(_BZIP2_MAGICS)


def _read_start(path: Path) -> bytes:
    with create_document(path).open_raw() as stream:
        return stream.read(512)


def iterate_documents(document: Document, depth: int = 0) -> Iterator[Document]:
    """Yield `document`, or its members if it is an archive. Each is readable until the next one is requested."""
    iterate_members = (
        _iterate_zip_members if _is_zip(document.head) else _iterate_tar_members if _is_tar(document.head) else None
    )
    if iterate_members is None:
        yield document
        return
    if depth == MAX_NESTING:
        raise DataError(f"archives are nested more than {MAX_NESTING} deep")
    with document.open() as stream, ExitStack() as stack:
        layers: dict[tuple[str, str] | None, Document] = {}
        for path, opener in iterate_members(stream, stack):
            parts = [part for part in path.split("/") if part not in ("", ".")]
            if not parts or any(map(is_hidden, parts)) or is_store_file(parts[-1]):
                continue
            member = Document("/".join([document.member, *parts]), parts[-1], opener)
            if layer := parse_layer_name(member.member):  # deferred: its sibling layers may come in any order
                member.get_sibling = partial(lambda stem, other: layers.get((stem, other)), layer[0])
                layers[layer] = member
            elif is_archive(member):
                yield from iterate_documents(member, depth + 1)
            else:
                yield member
        yield from layers.values()


def is_archive(document: Document) -> bool:
    try:
        return _is_zip(document.head) or _is_tar(document.head)
    except DataError:  # reported under the document's own name when it is read
        return False


def is_office_file(head: bytes) -> bool:
    """Return whether `head` starts an Office or OpenDocument file: a zip file that is not treated as an archive."""
    first_members = (b"[Content_Types]", b"mimetype", b"_rels/", b"docProps/")
    return head.startswith(b"PK\3\4") and head[30:].startswith(first_members)


def _is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\3\4", b"PK\5\6")) and not is_office_file(head)


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def _iterate_zip_members(stream: IO[bytes], stack: ExitStack) -> Iterator[tuple[str, Opener]]:
    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(info)
        except ValueError as error:
            raise zipfile.BadZipFile(error) from None
        except RuntimeError:
            raise DataError("the member is encrypted, or its compression method is not supported") from None

    try:
        archive = stack.enter_context(zipfile.ZipFile(stream))
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile(error) from None
    for info in archive.infolist():
        if not info.filename.endswith("/"):
            yield info.filename.replace("\\", "/"), partial(open_member, info)


def _iterate_tar_members(stream: IO[bytes], stack: ExitStack) -> Iterator[tuple[str, Opener]]:
    archive: Any = stack.enter_context(tarfile.open(fileobj=stream, mode="r:", errors="replace"))  # noqa: SIM115
    spool: IO[bytes] | None = None

    def open_spooled(start: int, size: int) -> IO[bytes]:
        assert spool
        spool.seek(start)
        return io.BytesIO(spool.read(size))

    for info in archive:
        if not info.isfile():
            continue
        if parse_layer_name(info.name):
            spool = spool or stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            start = spool.seek(0, io.SEEK_END)
            shutil.copyfileobj(archive.extractfile(info), spool)
            yield info.name, partial(open_spooled, start, info.size)
        elif info.size <= _MAX_BUFFERED_BYTES:
            yield info.name, partial(io.BytesIO, archive.extractfile(info).read())
        else:
            yield info.name, partial(archive.extractfile, info)
    # tarfile treats a truncated or corrupt header as the end. A complete archive ends in zeros, then gzip's checksum.
    has_nonzero_bytes = {bool(chunk.strip(b"\0")) for chunk in iter(partial(stream.read, HEAD_BYTES), b"")}
    if has_nonzero_bytes != {False}:
        raise tarfile.ReadError("no tar end-of-archive marker")


@contextmanager
def _open_decompressed(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        start = stream.read(8)
        stream.seek(0)
        decompress = next((decompress for magic, decompress in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        yield stack.enter_context(decompress(stream)) if decompress else stream


@contextmanager
def _translate_errors(file: Path | None = None) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(error.cause, error.file or file, error.line) from None
    except _CORRUPTION_ERRORS as error:
        if isinstance(error, OSError) and error.errno:  # a system error; those of gzip and bzip2 have no errno
            raise
        raise DataError(f"the compressed file or archive is truncated or corrupt ({error})", file) from None
