"""The shipped `rules/` and `sql/` directories, and the cache of the compiled parser and matcher."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from valdsl.util.atomic_write import get_temporary_path
from valdsl.util.errors import DataError

_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
# Inside the package in a wheel, beside it in a checkout.
_RESOURCE_DIRECTORY = (
    _PACKAGE_DIRECTORY / "shipped" if (_PACKAGE_DIRECTORY / "shipped").is_dir() else _PACKAGE_DIRECTORY.parent
)

RULES_DIRECTORY = _RESOURCE_DIRECTORY / "rules"
SQL_DIRECTORY = _RESOURCE_DIRECTORY / "sql"


_CHECKSUM_BYTES = 32  # a SHA-256 digest precedes the data


def get_compile_cache_directory() -> Path:
    """Return the package's `__pycache__` or, in a read-only installation, a directory in the user's cache."""
    if os.access(_PACKAGE_DIRECTORY, os.W_OK):
        directory = _PACKAGE_DIRECTORY / "__pycache__"
    else:
        from platformdirs import user_cache_path  # rarely needed, and slow to import

        directory = user_cache_path("valdsl", appauthor=False) / "compiled"
    with suppress(OSError):  # without a cache, each run compiles again
        directory.mkdir(parents=True, exist_ok=True)
    return directory


def load_or_compile(name: str, compile_data: Callable[[], bytes]) -> bytes:
    """Return the data cached under `name`. If it is missing or corrupt, call `compile_data` and cache the result."""
    path = get_compile_cache_directory() / name
    cached = path.read_bytes() if path.is_file() else b""
    data = cached[_CHECKSUM_BYTES:]
    if cached[:_CHECKSUM_BYTES] != hashlib.sha256(data).digest():
        data = compile_data()
        with suppress(OSError, DataError), get_temporary_path(path) as temporary_path:  # the cache is optional
            temporary_path.write_bytes(hashlib.sha256(data).digest() + data)
    return data
