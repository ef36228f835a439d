"""Import of corpus files into the store."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from valdsl.corpus.analyzers import DEFAULT_ANALYZER
from valdsl.corpus.blocks import (
    Block,
    DocumentStart,
)
from valdsl.corpus.readers import detect_reader, vertical
from valdsl.corpus.readers.base import BatchFormat, FilePart, PartStripe, Reader
from valdsl.corpus.store.cache import Cache, StoreError, create_random_name
from valdsl.corpus.store.chunks import ChunkWriter, align_to_sentences
from valdsl.corpus.store.jobs import ImportJob, MemberStripe
from valdsl.corpus.store.records import DocumentRecord, ImportRecord, Segment, has_errors
from valdsl.corpus.store.small_files import MAX_BATCH_BYTES, read_joined, read_small_file, read_small_siblings
from valdsl.util.archives import Document, create_memory_document, iterate_documents, load_document
from valdsl.util.errors import DataError
from valdsl.util.file_types import DatabaseFileError, identify_output


class ImportTask(NamedTuple):
    cache: Cache
    jobs: list[ImportJob]
    columns: tuple[str, ...]
    analyzer: str | None  # None leaves plain text unanalyzed
    skip_bad: bool


def run_import_task(task: ImportTask, on_read: Callable[[int], None] | None = None) -> str:
    """Import `task.jobs`, and return the name of the file with their records, which is cheaper than pickling them.

    Without `task.skip_bad`, the first bad file ends the task.
    """
    importer = _FileImporter(task)
    records = {}
    for job in task.jobs:
        records[job.key] = ImportRecord(job.file.path, job.file.stamp, documents := importer.read_file(job, on_read))
        if not task.skip_bad and not job.part and has_errors(documents):
            break
    importer.flush()
    task.cache.write_json(name := create_random_name("record"), records)
    return name


class _SmallFile(NamedTuple):
    """A document that waits in a batch. Its record, `records[position]`, has no segments yet."""

    records: list[DocumentRecord]
    position: int
    reader: Reader
    data: bytes
    siblings: dict[str, bytes]
    body: bytes | memoryview


class _FileImporter:
    """Reads the files of a task. The lists of records that it returns are complete after `flush`."""

    def __init__(self, task: ImportTask) -> None:
        self._task, self._writer = task, ChunkWriter(task.cache)
        self._batches: dict[BatchFormat, list[_SmallFile]] = {}
        self._batch_bytes = 0

    def read_file(self, job: ImportJob, on_read: Callable[[int], None] | None) -> list[DocumentRecord]:
        records: list[DocumentRecord] = []
        try:
            documents, part = iterate_documents(load_document(job.file.path, job.file.size, on_read)), job.part
            if isinstance(part, MemberStripe):
                documents, part = islice(documents, part.start, None, part.step), None
            elif isinstance(part, PartStripe):
                documents, part = part.iterate_parts(next(documents)), None
            for document in documents:
                records.append(_record_errors(document.member, partial(self._read_document, document, part, records)))
                if self._batch_bytes >= MAX_BATCH_BYTES:
                    self._read_batches()
        except StoreError:
            raise
        except DatabaseFileError:
            records.append(DocumentRecord("", []))
        except DataError as error:
            records.append(DocumentRecord("", [], error=(error.cause, None)))
        except OSError as error:
            records.append(DocumentRecord("", [], error=(str(error.strerror), None)))
        return records

    def flush(self) -> None:
        self._read_batches()
        self._writer.flush()

    def _read_document(
        self, document: Document, part: FilePart | None, records: list[DocumentRecord]
    ) -> DocumentRecord:
        """Return the record that the caller appends to `records`."""
        task, analyzer = self._task, self._task.analyzer or DEFAULT_ANALYZER
        output_type, reader, excluded_by_name = identify_output(document.head), None, False
        if output_type in (None, "annotation"):
            reader = detect_reader(document, task.columns, analyzer)
            if excluded_by_name := reader is None and not document.member:
                reader = detect_reader(replace(document, name=""), task.columns, analyzer)
        if reader is None:
            return DocumentRecord(document.member, [], output_type=output_type)
        record = DocumentRecord(
            document.member, [], 0, reader.plain_text, None, reader.format_name, output_type, excluded_by_name
        )
        if (record.is_plain_text or record.excluded_by_name) and not task.analyzer:
            return record
        if not (part and part.start) and (metadata := reader.read_metadata(document)):
            record = record._replace(metadata=metadata)
        data = read_small_file(document) if reader.prepare_batch and not part else None
        siblings = read_small_siblings(document, reader.sibling_layers) if data and reader.sibling_layers else {}
        if (
            data
            and siblings is not None
            and reader.prepare_batch
            and (prepared := reader.prepare_batch(data, **siblings))
        ):
            batch_format, body = prepared
            file = _SmallFile(records, len(records), reader, data, siblings, body)
            self._batches.setdefault(batch_format, []).append(file)
            self._batch_bytes += sum(map(len, siblings.values()), len(data))
            return record
        return self._read_tokens(record, reader, part.slice_document(document) if part else document)

    def _read_tokens(self, record: DocumentRecord, reader: Reader, source: Document) -> DocumentRecord:
        try:
            return _store_tokens(record, reader.read(source), self._writer)
        except DataError as error:
            if isinstance(error, StoreError) or record.format_name != "vertical" or self._task.columns or error.line:
                raise
            # A vertical file with unnamed columns may duplicate another file; its forms suffice to detect that.
            record = record._replace(deferred_error=error.cause)
            return _store_tokens(record, vertical.create_reader(("orth",)).read(source), self._writer)

    def _read_batches(self) -> None:
        for batch_format, files in self._batches.items():
            if len(files) > 1 and self._store_joined(batch_format, files):
                continue
            for records, position, reader, data, siblings, _ in files:
                read = partial(self._read_tokens, records[position], reader, create_memory_document(data, siblings))
                records[position] = _record_errors(records[position].member, read)
        self._batches, self._batch_bytes = {}, 0

    def _store_joined(self, batch_format: BatchFormat, files: list[_SmallFile]) -> bool:
        """Read `files` as one. Return False, having stored nothing, if one of them needs to be read alone."""
        if not (joined := read_joined(batch_format, [file.body for file in files])):
            return False
        block, sentinel_offsets = joined
        starts, [(block, split_count)] = deque(block.document_starts), align_to_sentences([block])
        if split_count:
            return False
        file_starts = [0, *(offset + 1 for offset in sentinel_offsets[:-1])]
        split_offsets = {*sentinel_offsets, *file_starts, *(start.token_offset for start in starts)}
        segments = deque(self._writer.add_block(block, split_offsets - {0, len(block)}))
        chunk_offset = segments[0].start
        for file, first, stop in zip(files, file_starts, sentinel_offsets, strict=True):
            record, document_starts = file.records[file.position], []
            while (segment := segments.popleft()).start < chunk_offset + stop:  # the last one taken is the sentinel
                record.segments.append(segment)
            while starts and starts[0].token_offset <= stop:
                document_starts.append(starts.popleft().shift_offset(-first))
            if document_starts:
                file.records[file.position] = record._replace(document_starts=document_starts)
        return True


def _record_errors(member: str, read: Callable[[], DocumentRecord]) -> DocumentRecord:
    try:
        return read()
    except StoreError:
        raise
    except DataError as error:
        return DocumentRecord(member, [], error=(error.cause, error.line))


def _store_tokens(record: DocumentRecord, blocks: Iterable[Block], writer: ChunkWriter) -> DocumentRecord:
    document_starts: list[DocumentStart] = []

    def collect_document_starts() -> Iterator[Block]:
        token_count = 0
        for block in blocks:
            document_starts.extend(start.shift_offset(token_count) for start in block.document_starts)
            token_count += len(block)
            yield block

    segments: list[Segment] = []
    total_split_count = offset = 0
    for block, split_count in align_to_sentences(collect_document_starts()):
        first, last = (bisect_left(document_starts, (bound,)) for bound in (offset + 1, offset + len(block)))
        segments += writer.add_block(block, {start.token_offset - offset for start in document_starts[first:last]})
        total_split_count += split_count
        offset += len(block)
    return record._replace(segments=segments, split_sentence_count=total_split_count, document_starts=document_starts)
