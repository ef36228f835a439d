"""File locks for imports and garbage collection, since concurrent runs share the store."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from valdsl.corpus.store.cache import Cache

if TYPE_CHECKING:
    from filelock import BaseFileLock

GLOBAL_LOCK_NAME = "0" * 32 + ".lock"  # held to start an import, and throughout a removal


def _create_lock(cache: Cache, name: str) -> "BaseFileLock":
    from filelock import FileLock  # slow to import, and an unchanged corpus needs no lock

    return FileLock(cache.directory / name)


@contextmanager
def acquire_import_lock(cache: Cache, key: str) -> Iterator[None]:
    """Block removals, and other imports of the corpus `key`, which afterwards reuse this one's result."""
    lock = _create_lock(cache, f"{key}.lock")
    with ExitStack() as stack:
        with cache.translate_write_errors():
            cache.directory.mkdir(parents=True, exist_ok=True)
            while not lock.is_locked:
                try:
                    with _create_lock(cache, GLOBAL_LOCK_NAME):
                        stack.enter_context(lock.acquire(blocking=False))
                except TimeoutError:
                    time.sleep(0.1)
        yield


@contextmanager
def acquire_exclusive_lock(cache: Cache) -> Iterator[bool]:
    """Yield whether no import is running. None can start until the block ends."""
    with _create_lock(cache, GLOBAL_LOCK_NAME):
        has_running_import = False
        for name in set(cache.list_entries("lock")) - {GLOBAL_LOCK_NAME}:
            try:
                _create_lock(cache, name).acquire(blocking=False).lock.release()
                cache.remove(name)
            except TimeoutError:
                has_running_import = True
        yield not has_running_import
