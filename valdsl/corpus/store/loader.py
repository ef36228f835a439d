"""Opening a corpus: its files are imported once, then served as shards.

Opening an unchanged corpus needs neither NumPy nor Arrow, so the modules that do are imported on first use."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from valdsl.corpus.analyzers import DEFAULT_ANALYZER, create_analyzer, get_analyzer_version, resolve_analyzer
from valdsl.corpus.store.cache import Cache, CorpusRequest, CorruptEntryError, compute_digest
from valdsl.corpus.store.files import list_files
from valdsl.corpus.store.garbage import collect_garbage
from valdsl.corpus.store.locks import acquire_import_lock
from valdsl.corpus.store.metadata_tables import list_adjacent_tables
from valdsl.dsl.settings import check_columns
from valdsl.util.errors import DataError, UsageError
from valdsl.util.workers import Workers

if TYPE_CHECKING:
    from valdsl.corpus.shard import Shard


@dataclass(frozen=True)
class ShardRef:
    token_count: int
    documents: range  # the indices of the documents with sentences in the shard
    digest: str  # of its contents
    name: str = field(compare=False)
    request: CorpusRequest = field(compare=False, repr=False)

    def load(self, verify_checksum: bool = True) -> "Shard":
        """Return the shard, memory-mapped. A corrupt or missing shard is rebuilt."""
        from valdsl.corpus.shard import Shard, deserialize_arrays

        try:
            data = self.request.cache.read(self.name, verify_checksum)
        except CorruptEntryError:
            data = self._rebuild_data()
        shard = deserialize_arrays(Shard, data)
        return replace(shard, sentence_documents=shard.sentence_documents + self.documents.start)

    def _rebuild_data(self) -> memoryview:
        with Workers(1) as workers, suppress(CorruptEntryError):
            for shard in _open_request(self.request, workers, None).shards:
                if shard.digest == self.digest:
                    return self.request.cache.read(shard.name)
        raise DataError("the corpus changed during the run; run again", ", ".join(self.request.paths[:3]))


@dataclass(frozen=True)
class Corpus:
    shards: list[ShardRef]
    documents: list[str]
    token_count: int
    sentence_count: int
    fingerprint: str  # a digest of the document names, the shards' contents and the reader options
    notes: list[str]  # for the user: ignored and skipped files, split sentences
    imported_count: int  # files imported by this call
    metadata: list[dict[str, str]] = field(default_factory=list)  # for each document
    document_token_counts: list[int] = field(default_factory=list)
    analyzer: str | None = None  # if the corpus has plain text
    where: tuple[tuple[str, str], ...] = ()
    has_sentence_ids: bool = False


def open_corpus(
    paths: Sequence[Path],
    workers: Workers,
    *,
    columns: Sequence[str] = (),
    skip_bad: bool = False,
    analyzer: str | None = None,
    needs_trees: bool = False,
    where: Sequence[tuple[str, str]] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Corpus:
    """Open the corpus in `paths`: files, directories, globs and archives.

    `columns` names the columns of vertical files. `analyzer` reads plain text, and must parse it if `needs_trees`.
    `where` selects documents by keys and values of their metadata. An import calls `progress(done_bytes, total_bytes)`.
    """
    if not paths:
        raise UsageError("no corpus is given")
    check_columns(columns)
    names = tuple(map(str, paths))
    base_directory = "" if all(map(os.path.isabs, names)) else str(Path.cwd())
    request = CorpusRequest(
        Cache.from_environment(),
        base_directory or os.sep,
        names,
        tuple(columns),
        skip_bad,
        resolve_analyzer(analyzer or DEFAULT_ANALYZER),
        tuple(sorted({(key, value) for key, value in where})),
        needs_trees,
    )
    return _open_request(request, workers, progress)


def _open_request(request: CorpusRequest, workers: Workers, progress: Callable[[int, int], None] | None) -> Corpus:
    file_groups = [list_files(path, request.base_directory) for path in request.paths]
    tables = list_adjacent_tables(request.paths, request.base_directory)
    listing_digest = compute_digest(
        ["\0".join([f"{file.name}\0{file.real_path}\0{file.stamp}" for file in files]) for files in file_groups], tables
    )
    imported_count = 0
    if manifest := _find_manifest(request, listing_digest):
        with suppress(OSError):
            os.utime(request.cache.directory / request.manifest_name)  # eviction is least recently used first
    else:
        from valdsl.corpus.store.manifest import build_manifest

        with acquire_import_lock(request.cache, request.key):
            if not (manifest := _find_manifest(request, listing_digest)):
                manifest, imported_count = build_manifest(
                    request, file_groups, tables, listing_digest, workers, progress
                )
        collect_garbage(request.cache, {file.path: file.stamp for files in file_groups for file in files})
    shards = [
        ShardRef(shard["tokens"], range(*shard["documents"]), shard["digest"], shard["name"], request)
        for shard in manifest["shards"]
    ]
    return Corpus(
        shards=shards,
        documents=manifest["documents"],
        token_count=sum(shard.token_count for shard in shards),
        sentence_count=manifest["sentences"],
        fingerprint=manifest["fingerprint"],
        notes=manifest["notes"],
        imported_count=imported_count,
        metadata=manifest["metadata"],
        document_token_counts=manifest["document_tokens"],
        analyzer=request.analyzer if manifest["analyzer_version"] else None,
        where=request.where,
        has_sentence_ids=manifest["has_sentence_ids"],
    )


def _find_manifest(request: CorpusRequest, listing_digest: str) -> dict[str, Any] | None:
    """Return the stored manifest if its files, analyzer version and shard stamps are all unchanged."""
    cache = request.cache
    manifest: dict[str, Any] | None = cache.read_json(request.manifest_name)
    if not manifest or manifest["listing"] != listing_digest:
        return None
    if manifest["analyzer_version"]:
        if manifest["analyzer_version"] != get_analyzer_version(request.analyzer):
            return None
        create_analyzer(request.analyzer).check_requirements(request.needs_trees)
    return manifest if all(cache.get_stamp(shard["name"]) == shard["stamp"] for shard in manifest["shards"]) else None
