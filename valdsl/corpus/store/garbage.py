"""Removal of files from the store."""

from collections.abc import Mapping

from valdsl.corpus.store.cache import SHARD_ENTRY_EXTENSION, SHARD_PREFIX_LENGTH, Cache
from valdsl.corpus.store.files import read_file_stamp
from valdsl.corpus.store.locks import GLOBAL_LOCK_NAME, acquire_exclusive_lock
from valdsl.corpus.store.records import iterate_usable_records
from valdsl.util.errors import ValdslError

_MAX_CACHED_MANIFESTS = 12  # the shards of older manifests are removed, and rebuilt from chunks on demand


def collect_garbage(cache: Cache, known_stamps: Mapping[str, str] | None = None) -> None:
    """Remove the data of changed or deleted corpus files, old manifests, and the leftovers of interrupted imports.

    `known_stamps` has the current stamps of some paths, which saves reading them again.
    """
    stamps: dict[str, str | None] = dict(known_stamps or {})

    def is_unchanged(path: str, stamp: str) -> bool:
        if stamps.get(path) != stamp:
            stamps[path] = read_file_stamp(path)
        return stamps[path] == stamp

    with acquire_exclusive_lock(cache) as is_exclusive:
        if not is_exclusive:
            return
        live_names, seen_keys = {GLOBAL_LOCK_NAME}, set()
        for record, chunks in iterate_usable_records(cache):
            if record.key not in seen_keys and is_unchanged(record.path, record.stamp):
                seen_keys.add(record.key)
                live_names.update(chunks, [record.file_name])
        oldest_first = sorted(cache.list_entries("corpus"), key=lambda name: (cache.get_stamp(name) or [0, 0])[1])
        for name in oldest_first[-_MAX_CACHED_MANIFESTS:]:
            manifest = cache.read_json(name)
            if manifest and all(is_unchanged(path, stamp) for path, stamp in manifest["files"]):
                live_names |= {name, *(shard["name"] for shard in manifest["shards"])}
        shard_prefixes = {name[:SHARD_PREFIX_LENGTH] for name in live_names if name.endswith(".shard")}
        shard_entries = cache.list_entries(SHARD_ENTRY_EXTENSION)
        live_names |= {name for name in shard_entries if name[:SHARD_PREFIX_LENGTH] in shard_prefixes}
        for name in set(cache.list_entries()) - live_names:
            cache.remove(name)


def clear_store(cache: Cache) -> None:
    if not cache.directory.is_dir():
        return
    with acquire_exclusive_lock(cache) as is_exclusive:
        if not is_exclusive:
            raise ValdslError("another valdsl is importing a corpus; clear the store when it has finished")
        for name in set(cache.list_entries()) - {GLOBAL_LOCK_NAME}:
            (cache.directory / name).unlink(missing_ok=True)
