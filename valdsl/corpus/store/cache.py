"""The store's directory of checksummed, atomically written files.

- a *chunk* holds imported tokens, in the order in which a worker read them;
- a *record* file says which segments of which chunks hold the tokens of some corpus files;
- a *shard* holds tokens in corpus order, ready for the matcher;
- a *matches* file holds observations, priors or scores of the shard whose name starts with the same 16 digits;
- a *corpus* file is the manifest of one request: its shards, and the stamps of its source files.
"""

import json
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_128

from valdsl import __version__
from valdsl.util.errors import DataError
from valdsl.util.file_types import is_store_file

FORMAT = f"{__version__}/5"  # increment when the file layout or a reader's output changes
SHARD_ENTRY_EXTENSION = "matches"
SHARD_PREFIX_LENGTH = 16  # digits of its shard's name that start an entry's name, so that both are removed together
_CHECKSUM_BYTES = 16


class CorruptEntryError(Exception):
    """A store file is missing or fails its checksum."""


def compute_digest(*values: object) -> str:
    """Hash `values`, whose `repr` must be deterministic, together with `FORMAT`."""
    return xxh3_128(ascii((FORMAT, values)).encode()).hexdigest()


def create_random_name(extension: str) -> str:
    return f"{os.urandom(16).hex()}.{extension}"


@dataclass(frozen=True)
class Cache:
    directory: Path

    @staticmethod
    def from_environment() -> "Cache":
        if not (root := os.environ.get("VALDSL_CACHE")):
            from platformdirs import user_cache_dir

            root = user_cache_dir("valdsl", appauthor=False)
        return Cache(Path(root).expanduser().absolute() / "store")

    def list_entries(self, extension: str = "") -> list[str]:
        """Return the names of the store's files with `extension` (default: all), ignoring any foreign files."""
        names = os.listdir(self.directory) if self.directory.is_dir() else []  # noqa: PTH208
        return sorted(name for name in names if is_store_file(name) and name.endswith(extension))

    def get_stamp(self, name: str) -> list[int] | None:
        """Return the size and modification time of the file `name`, or None if it is missing."""
        try:
            status = (self.directory / name).stat()
        except OSError:
            return None
        return [status.st_size, status.st_mtime_ns]

    def remove(self, name: str) -> None:
        with suppress(OSError):
            (self.directory / name).unlink()

    def write(self, name: str, data: Any) -> None:
        # No fsync: a file left incomplete by a power failure fails its checksum and is rebuilt.
        temporary_name = create_random_name("partial")
        try:
            with self.translate_write_errors(), (self.directory / temporary_name).open("wb") as file:
                file.write(data)
                file.write(_compute_checksum(name, data))
            (self.directory / temporary_name).replace(self.directory / name)
        except BaseException:
            self.remove(temporary_name)
            raise

    def read(self, name: str, verify_checksum: bool = True) -> memoryview:
        """Return the data of the file `name`, memory-mapped. A corrupt file is removed."""
        try:
            with (self.directory / name).open("rb") as file:
                contents = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        except (FileNotFoundError, NotADirectoryError):
            raise CorruptEntryError(name) from None
        except ValueError:  # an empty file cannot be mapped
            contents = memoryview(b"")
        data = contents[:-_CHECKSUM_BYTES]
        if verify_checksum and _compute_checksum(name, data) != contents[-_CHECKSUM_BYTES:]:
            self.remove(name)
            raise CorruptEntryError(name)
        return data

    def write_json(self, name: str, value: object) -> None:
        self.write(name, json.dumps([FORMAT, value]).encode())

    def read_json(self, name: str) -> Any:
        """Return the stored value, or None if the file is missing, corrupt or has another `FORMAT`."""
        try:
            format_version, value = json.loads(bytes(self.read(name)))
        except CorruptEntryError:
            return None
        return value if format_version == FORMAT else None

    @contextmanager
    def translate_write_errors(self) -> Iterator[None]:
        """Convert an OSError in the block to a StoreError."""
        try:
            yield
        except OSError as error:
            hint = "free some space, or set VALDSL_CACHE to another directory"
            raise StoreError(f"cannot write the corpus store: {error.strerror}; {hint}", self.directory) from None


class StoreError(DataError):
    """A failure of the store itself, which `skip_bad` must not hide."""


def _compute_checksum(name: str, data: Any) -> bytes:
    checksum = xxh3_128(name.encode())
    checksum.update(data)
    return checksum.digest()


class CorpusRequest(NamedTuple):
    """A corpus as the user specified it."""

    cache: Cache
    base_directory: str  # for relative `paths`
    paths: tuple[str, ...]
    columns: tuple[str, ...]
    skip_bad: bool
    analyzer: str  # for plain text
    where: tuple[tuple[str, str], ...]  # conditions on the documents' metadata
    needs_trees: bool  # only a check, so not a part of the key

    @property
    def key(self) -> str:
        return compute_digest(self.base_directory, self.paths, self.columns, self.skip_bad, self.analyzer, self.where)

    @property
    def manifest_name(self) -> str:
        return f"{self.key}.corpus"


def get_disk_usage(cache: Cache) -> int:
    return sum(stamp[0] for stamp in map(cache.get_stamp, cache.list_entries()) if stamp)


def list_stored_corpora(cache: Cache) -> list[tuple[str, int, int]]:
    """Return the paths, document count and token count of each stored manifest."""
    manifests = filter(None, map(cache.read_json, cache.list_entries("corpus")))
    return sorted(
        (" ".join(manifest["paths"]), len(manifest["documents"]), sum(shard["tokens"] for shard in manifest["shards"]))
        for manifest in manifests
    )
