"""Entries of the store that are computed from a shard, and are removed with it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

import pyarrow as pa

from valdsl.corpus.store.cache import (
    SHARD_ENTRY_EXTENSION,
    SHARD_PREFIX_LENGTH,
    Cache,
    CorruptEntryError,
    StoreError,
    compute_digest,
)
from valdsl.corpus.store.loader import ShardRef
from valdsl.util.arrays import deserialize_table, serialize_table

_ENTRIES_PER_SHARD = 10  # the most recently used: four grammars' matches, and six tables that few edits change


def read_entry(shard: ShardRef, key: object, verify_checksum: bool = True) -> pa.Table | None:
    """Return `shard`'s entry under `key`, memory-mapped, or None if it is missing or corrupt."""
    cache, name = shard.request.cache, _get_entry_name(shard, key)
    try:
        data = cache.read(name, verify_checksum)
    except CorruptEntryError:
        return None
    with suppress(OSError):
        os.utime(cache.directory / name)
    return deserialize_table(pa.py_buffer(data))


def write_entry(shard: ShardRef, key: object, table: pa.Table) -> None:
    with suppress(StoreError):  # in a full or read-only store, the entry is computed again when it is needed
        shard.request.cache.write(_get_entry_name(shard, key), serialize_table(table))


def load_entry(shard: ShardRef, key: object, compute_table: Callable[[], pa.Table]) -> pa.Table:
    """Return `shard`'s entry under `key`, which is computed and stored if it is missing."""
    if (table := read_entry(shard, key)) is None:
        write_entry(shard, key, table := compute_table())
    return table


def evict_entries(cache: Cache, shard_names: Iterable[str]) -> None:
    """Remove all but the most recently used entries of each of `shard_names`."""
    entries = defaultdict(list)
    for name in cache.list_entries(SHARD_ENTRY_EXTENSION):
        entries[name[:SHARD_PREFIX_LENGTH]].append(name)
    for shard_name in shard_names:
        oldest_first = sorted(
            entries[shard_name[:SHARD_PREFIX_LENGTH]], key=lambda name: (cache.get_stamp(name) or [0])[-1]
        )
        for name in oldest_first[:-_ENTRIES_PER_SHARD]:
            cache.remove(name)


def _get_entry_name(shard: ShardRef, key: object) -> str:
    digits = shard.name[:SHARD_PREFIX_LENGTH] + compute_digest(shard.digest, key)
    return f"{digits[:32]}.{SHARD_ENTRY_EXTENSION}"
