"""The division of an import into tasks that are large enough to justify a process, but still short."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from valdsl.corpus.analyzers import DEFAULT_ANALYZER, create_analyzer
from valdsl.corpus.blocks import (
    DocumentStart,
)
from valdsl.corpus.readers import detect_reader
from valdsl.corpus.readers.base import FilePart, PartStripe, split_file
from valdsl.corpus.store.cache import compute_digest
from valdsl.corpus.store.files import CorpusFile
from valdsl.corpus.store.records import DocumentRecord, Segment
from valdsl.util.archives import Document, create_document, is_archive, is_bzipped, is_compressed, is_gzipped
from valdsl.util.errors import DataError

# A task is about one second of work. Costs are in equivalent bytes of annotated corpus.
TASK_BYTES = 96 << 20
_COMPRESSED_COSTS = {".gz": 8, ".tgz": 8, ".zip": 8, ".xz": 24, ".bz2": 48}
_COMPRESSED_TEXT_COST = 3
_PML_COST = 4
_MAX_STREAM_PARTS = 64  # of a compressed file or an archive; each part decompresses all that precedes it
_FILE_COST = 30_000


class MemberStripe(NamedTuple):
    """Every `step`th member of an archive from the index `start`, which one worker reads."""

    start: int
    step: int


class ImportJob(NamedTuple):
    key: str
    file: CorpusFile
    part: FilePart | PartStripe | MemberStripe | None
    size: int  # the job's share of the file's bytes


def create_job(file: CorpusFile, columns: tuple[str, ...], analyzer_version: str | None) -> ImportJob:
    """`analyzer_version` is None for a job that leaves plain text unanalyzed."""
    return ImportJob(compute_digest(file.path, file.stamp, columns, analyzer_version), file, None, file.size)


def split_job(job: ImportJob, columns: tuple[str, ...], analyzer: str | None, worker_count: int) -> list[ImportJob]:
    """Split `job` into one job for each part, if the file is a large archive, or large and has a split pattern."""
    cost = job.size * _get_byte_cost(job.file, analyzer)
    if cost < 1.5 * TASK_BYTES:
        return [job]
    parts: Sequence[FilePart | PartStripe | MemberStripe]
    try:
        document = create_document(Path(job.file.path))
        if is_archive(document):
            if not analyzer and is_bzipped(Path(job.file.path)):  # decoding is most of the work, and has threads
                return [job]
            step = min(math.ceil(cost / TASK_BYTES), _MAX_STREAM_PARTS if analyzer else worker_count)
            parts = [MemberStripe(start, step) for start in range(step)]
        else:
            parts = _split_document(document, job.file, columns, analyzer, worker_count)
    except (DataError, OSError):  # reported when the file is read
        return [job]
    sizes = np.diff(np.linspace(0, job.size, len(parts) + 1).round().astype(np.int64)).tolist()
    jobs = [ImportJob(compute_digest(job.key, parts[i]), job.file, parts[i], size) for i, size in enumerate(sizes)]
    # A single stripe is kept, so that the segments do not depend on `worker_count`.
    return jobs if len(jobs) > 1 or any(isinstance(part, PartStripe) for part in parts) else [job]


def _split_document(
    document: Document, file: CorpusFile, columns: tuple[str, ...], analyzer: str | None, worker_count: int
) -> Sequence[FilePart | PartStripe]:
    reader = detect_reader(document, columns, analyzer or DEFAULT_ANALYZER)
    if not reader or reader.plain_text != bool(analyzer) or not (split_pattern := reader.get_split_pattern(document)):
        return []
    part_bytes = TASK_BYTES // (create_analyzer(analyzer).byte_cost if analyzer else 1)
    if not is_compressed(Path(file.path)):
        return split_file(document, file.size, part_bytes, split_pattern)
    if not analyzer:
        # Each worker decompresses the whole file, which only gzip does fast enough. Line formats use threads.
        if reader.format_name != "xml" or not is_gzipped(Path(file.path)):
            return []
        part_bytes //= 7  # these parts are held in memory
        return [PartStripe(start, worker_count, part_bytes, split_pattern) for start in range(worker_count)]
    with document.open() as stream:
        size = sum(map(len, iter(partial(stream.read, 1 << 20), b"")))
    return split_file(document, size, max(part_bytes, size // _MAX_STREAM_PARTS), split_pattern)


def merge_parts(jobs: Sequence[ImportJob], job_records: list[list[DocumentRecord]]) -> list[DocumentRecord]:
    """Return the records of a whole file, from those of each of the `jobs` that `split_job` returned."""
    records = list(filter(None, chain(*zip_longest(*job_records))))  # interleaves the stripes
    if isinstance(jobs[0].part, MemberStripe):
        return records
    segments: list[Segment] = []
    document_starts: list[DocumentStart] = []
    token_count = 0
    for record in records:
        document_starts += (DocumentStart(token_count + start[0], *start[1:]) for start in record.document_starts)
        segments += record.segments
        token_count += sum(segment.token_count for segment in record.segments)
    split_count = sum(record.split_sentence_count for record in records)
    return [records[0]._replace(segments=segments, split_sentence_count=split_count, document_starts=document_starts)]


def _get_byte_cost(file: CorpusFile, analyzer: str | None) -> int:
    byte_cost = create_analyzer(analyzer).byte_cost if analyzer else 1
    suffix = file.path[file.path.rfind(".") :]
    if suffix in _COMPRESSED_COSTS:
        return byte_cost * (_COMPRESSED_TEXT_COST if analyzer else _COMPRESSED_COSTS[suffix])
    return byte_cost * (_PML_COST if suffix in (".a", ".m", ".w") else 1)


def batch_jobs(jobs: Sequence[ImportJob], analyzer: str | None, worker_count: int) -> Iterator[list[ImportJob]]:
    """Group consecutive `jobs` into batches of about equal cost, near or below `TASK_BYTES`."""
    costs = np.array([_FILE_COST + job.size * _get_byte_cost(job.file, analyzer) for job in jobs])
    batch_count = math.ceil(costs.sum() / TASK_BYTES)
    if batch_count > worker_count:  # so that the workers finish together
        batch_count += -batch_count % worker_count
    batch_indices = (np.cumsum(costs) - costs / 2) * batch_count // costs.sum()
    for start, stop in pairwise(np.flatnonzero(np.diff(batch_indices, prepend=-1, append=-1)).tolist()):
        yield list(jobs[start:stop])
