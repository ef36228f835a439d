"""Building a manifest and its shards. The shard layout depends only on the files, not on their import history."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from valdsl.corpus.blocks import Block, merge_blocks
from valdsl.corpus.shard import Shard, deserialize_arrays, expand_block, serialize_arrays
from valdsl.corpus.store.cache import Cache, CorpusRequest, CorruptEntryError, StoreError, compute_digest
from valdsl.corpus.store.documents import CorpusDocument, select_documents
from valdsl.corpus.store.files import CorpusFile
from valdsl.corpus.store.records import Segment
from valdsl.corpus.store.scanner import CorpusScanner
from valdsl.util.arrays import concatenate_ranges
from valdsl.util.workers import Workers

SHARD_TOKENS = 2_000_000  # the maximum; a shard of a larger corpus has at least a third of it
_MIN_TOKENS_FOR_TWO_SHARDS = 400_000  # above this, a corpus is split to use two cores


class SegmentAssignment(NamedTuple):
    segment: Segment
    document_index: int
    first_sentence: int


class ShardPlan(NamedTuple):
    cache: Cache
    assignments: list[SegmentAssignment]
    name: str


def _create_plan(cache: Cache, assignments: list[SegmentAssignment]) -> ShardPlan:
    first_index = assignments[0].document_index
    layout = [
        (tuple(segment), document_index - first_index, sentence) for segment, document_index, sentence in assignments
    ]
    return ShardPlan(cache, assignments, f"{compute_digest(layout)}.shard")


def plan_shards(cache: Cache, documents: Sequence[CorpusDocument]) -> list[ShardPlan]:
    """Partition the segments of `documents` into consecutive shards of at most `SHARD_TOKENS` tokens."""
    assignments = []
    for document_index, document in enumerate(documents):
        first_sentence = document.first_sentence
        for segment in document.segments:
            assignments.append(SegmentAssignment(segment, document_index, first_sentence))
            first_sentence += segment.sentence_count
    token_offsets = np.cumsum([0, *(assignment.segment.token_count for assignment in assignments)])
    # Content-defined chunking: splitting at the minimum hash keeps most shards when a file is added or removed.
    hashes = np.array([xxh3_64_intdigest(b"%d %d" % assignment.segment[2:]) for assignment in assignments], np.uint64)

    def split_range(start: int, stop: int) -> Iterator[ShardPlan]:
        token_count = token_offsets[stop] - token_offsets[start]
        is_small_corpus = _MIN_TOKENS_FOR_TWO_SHARDS < token_count == token_offsets[-1] <= SHARD_TOKENS
        if (token_count <= SHARD_TOKENS and not is_small_corpus) or stop - start == 1:
            yield _create_plan(cache, assignments[start:stop])
            return
        margin = token_count * 0.45 if is_small_corpus else max(SHARD_TOKENS // 3, token_count // 8)
        low, high = np.searchsorted(token_offsets, [token_offsets[start] + margin, token_offsets[stop] - margin]).clip(
            start + 1, stop - 1
        )
        split_index = int(low + np.argmin(hashes[low : max(high, low + 1)]))
        yield from split_range(start, split_index)
        yield from split_range(split_index, stop)

    return list(split_range(0, len(assignments)))


def write_shard(plan: ShardPlan) -> str | None:
    """Write the shard unless it exists. Return a digest of its contents, or None if a source chunk is corrupt."""
    cache, name = plan.cache, plan.name
    try:
        return xxh3_128_hexdigest(cache.read(name))
    except CorruptEntryError:
        pass
    try:
        block = _load_tokens(plan)
    except CorruptEntryError:
        return None
    sentence_counts = [assignment.segment.sentence_count for assignment in plan.assignments]
    documents = np.repeat(
        [assignment.document_index - plan.assignments[0].document_index for assignment in plan.assignments],
        sentence_counts,
    )
    sentence_numbers = concatenate_ranges(
        [assignment.first_sentence for assignment in plan.assignments], sentence_counts
    )
    data = serialize_arrays(expand_block(block, documents.astype(np.int32), sentence_numbers))
    cache.write(name, data)
    pa.default_memory_pool().release_unused()
    return xxh3_128_hexdigest(data)


def _load_tokens(plan: ShardPlan) -> Block:
    """Concatenate the segments of `plan`. Each chunk is read once, though sorted archive members interleave chunks."""
    segments = [assignment.segment for assignment in plan.assignments]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(segment.chunk for segment in segments))}
    indices_by_chunk = sorted(range(len(segments)), key=lambda index: ranks[segments[index].chunk])
    blocks = []
    for name, indices in groupby(indices_by_chunk, lambda index: segments[index].chunk):
        chunk_tokens = deserialize_arrays(Block, plan.cache.read(name))
        blocks.append(_gather_tokens(chunk_tokens, [segments[index].token_slice for index in indices]))
    merged = merge_blocks(blocks) if len(blocks) > 1 else blocks[0]
    if indices_by_chunk == list(range(len(segments))):
        return merged
    offsets = accumulate((segments[index].token_count for index in indices_by_chunk), initial=0)
    slices = {index: slice(*bounds) for index, bounds in zip(indices_by_chunk, pairwise(offsets), strict=True)}
    return _gather_tokens(merged, [slices[index] for index in range(len(segments))])


def _gather_tokens(block: Block, slices: list[slice]) -> Block:
    indices = concatenate_ranges([span.start for span in slices], [span.stop - span.start for span in slices])
    return block[indices].drop_unused_records()


def _write_missing_shards(request: CorpusRequest, plans: list[ShardPlan], workers: Workers) -> list[dict[str, Any]]:
    """Return the manifest's entry for each shard. One that is unchanged since the previous manifest is not read."""
    cache, names = request.cache, [plan.name for plan in plans]
    previous_entries = (cache.read_json(request.manifest_name) or {}).get("shards", ())
    entries = {entry["name"]: entry for entry in previous_entries if cache.get_stamp(entry["name"]) == entry["stamp"]}
    missing_plans = {name: plan for name, plan in zip(names, plans, strict=True) if name not in entries}
    for name, digest in zip(missing_plans, workers.map(write_shard, missing_plans.values(), threads=True), strict=True):
        if digest is None:
            continue
        shard = deserialize_arrays(Shard, cache.read(name, verify_checksum=False))  # just written or verified
        entries[name] = {
            "name": name,
            "stamp": cache.get_stamp(name),
            "digest": digest,
            "tokens": len(shard.words),
            "has_sentence_ids": len(shard.sentence_ids) > 0,
        }
    if not entries.keys() >= set(names):
        raise CorruptEntryError("a source chunk")
    return [
        entries[name] | {"documents": (plan.assignments[0].document_index, plan.assignments[-1].document_index + 1)}
        for name, plan in zip(names, plans, strict=True)
    ]


def build_manifest(
    request: CorpusRequest,
    file_groups: list[list[CorpusFile]],
    tables: list[CorpusFile],
    listing_digest: str,
    workers: Workers,
    progress: Callable[[int, int], None] | None,
) -> tuple[dict[str, Any], int]:
    """Import missing files and write missing shards. Return the manifest and the number of imported files."""
    cache = request.cache
    scanner = CorpusScanner(request, workers, progress)
    for _ in range(2):  # retry once, after removing corrupt chunks
        with suppress(CorruptEntryError):
            scan_result = scanner.scan_files(file_groups, tables)
            documents = select_documents(scan_result.documents, request.where)
            plans = plan_shards(cache, documents)
            shards = _write_missing_shards(request, plans, workers)
            break
        for chunk_name in cache.list_entries("chunk"):
            with suppress(CorruptEntryError):
                cache.read(chunk_name)  # removes the chunk if it is corrupt
    else:
        raise StoreError("files written to the corpus store fail their checksums", cache.directory)
    names, metadata = [document.name for document in documents], [document.metadata for document in documents]
    if request.where:
        scan_result.notes.append(f"selected {len(documents):,} of {len(scan_result.documents):,} documents")
    options = request.columns, request.skip_bad, request.where, scanner.analyzer_version and request.analyzer
    manifest = {
        "paths": request.paths,
        "listing": listing_digest,
        "analyzer_version": scanner.analyzer_version,
        "files": [(file.path, file.stamp) for files in file_groups for file in files],
        "documents": names,
        "metadata": metadata,
        "document_tokens": [sum(segment.token_count for segment in document.segments) for document in documents],
        "has_sentence_ids": any(shard.get("has_sentence_ids") for shard in shards),
        "notes": scan_result.notes,
        "fingerprint": compute_digest(names, metadata, [shard["digest"] for shard in shards], options),
        "sentences": sum(assignment.segment.sentence_count for plan in plans for assignment in plan.assignments),
        "shards": shards,
    }
    cache.write_json(request.manifest_name, manifest)
    return manifest, len(scanner.imported_paths)
