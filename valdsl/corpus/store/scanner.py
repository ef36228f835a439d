"""Selection of a corpus's documents among the listed files, importing the files that the store lacks."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from valdsl.corpus.analyzers import create_analyzer, get_analyzer_version
from valdsl.corpus.blocks import MAX_SENTENCE_TOKENS
from valdsl.corpus.readers.base import HEADER_FORMAT
from valdsl.corpus.store.cache import Cache, CorpusRequest, CorruptEntryError, create_random_name
from valdsl.corpus.store.documents import CorpusDocument, list_documents
from valdsl.corpus.store.duplicates import find_duplicates
from valdsl.corpus.store.files import CorpusFile, get_path_sort_key
from valdsl.corpus.store.importer import ImportTask, run_import_task
from valdsl.corpus.store.jobs import ImportJob, batch_jobs, create_job, merge_parts, split_job
from valdsl.corpus.store.metadata_tables import apply_tables, is_table_name
from valdsl.corpus.store.records import DocumentRecord, ImportRecord, has_errors, iterate_usable_records, read_records
from valdsl.util.errors import DataError
from valdsl.util.text import format_quantity
from valdsl.util.workers import Workers

_MAX_LISTED_NAMES = 3  # in each note
_MAX_LISTED_ERRORS = 20
_PLAIN_TEXT_HINT = "; to read plain text too, give it a --corpus of its own"
_PROGRESS_STEP = 1 << 18  # bytes


@dataclass
class ScanResult:
    documents: list[CorpusDocument] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class CorpusScanner:
    def __init__(self, request: CorpusRequest, workers: Workers, progress: Callable[[int, int], None] | None) -> None:
        self.imported_paths: set[str] = set()
        self.analyzer_version: str | None = None  # set if plain text is analyzed
        self._request, self._workers, self._progress = request, workers, progress
        self._cache: Cache = request.cache
        self._done_bytes = self._total_bytes = self._reported_bytes = 0

    def scan_files(self, file_groups: Sequence[list[CorpusFile]], tables: Sequence[CorpusFile]) -> ScanResult:
        """Return the documents to read. `file_groups` has the files of each path of the request.

        `tables` are files outside those groups that may hold metadata.
        """
        paths = {file.path for file in chain(*file_groups)}
        self._records_by_key = {
            record.key: record.parse_documents()
            for record, _ in iterate_usable_records(self._cache)
            if record.path in paths
        }
        files_by_real_path: dict[str, CorpusFile] = {}
        for file in chain(*file_groups):
            files_by_real_path.setdefault(file.real_path, file)  # a file that two paths lead to counts once
        files = list(files_by_real_path.values())
        groups = [[_use_path(file, files_by_real_path[file.real_path]) for file in group] for group in file_groups]
        records_by_path = self._load_records(files, None)
        text_paths = _select_texts(groups, records_by_path)
        analyzer = self._request.analyzer
        if text_paths and self._request.needs_trees:
            text_paths -= _select_text_copies(files, records_by_path)
        if text_paths:
            create_analyzer(analyzer).check_requirements(self._request.needs_trees)
            self.analyzer_version = get_analyzer_version(analyzer)
            records_by_path |= self._load_records([file for file in files if file.path in text_paths], analyzer)
        self._reject_empty_paths(groups, records_by_path)
        accepted_outputs = _select_outputs(groups, records_by_path)
        documents = [
            (file, record)
            for file in files
            for record in sorted(records_by_path[file.path], key=lambda record: get_path_sort_key(record.member))
        ]
        for index, (file, record) in enumerate(documents):
            if record.output_type and file.path not in accepted_outputs:
                documents[index] = file, record._replace(segments=[], split_sentence_count=0)
        duplicates = find_duplicates(self._cache, documents, prefer_vertical=bool(self._request.columns))
        for index, (file, record) in enumerate(documents):
            if record.deferred_error and index not in duplicates:
                documents[index] = (
                    file,
                    record._replace(segments=[], split_sentence_count=0, error=(record.deferred_error, None)),
                )
                if not self._request.skip_bad:
                    raise _create_error(*documents[index])
        result = ScanResult(
            list_documents(
                (_get_document_name(file, record), record)
                for index, (file, record) in enumerate(documents)
                if not record.error and index not in duplicates
            )
        )
        other_files = [file for file, record in documents if not (record.segments or record.output_type)]
        used_paths, table_notes = apply_tables(
            result.documents, [*tables, *(file for file in other_files if is_table_name(file.path))]
        )
        result.notes = _list_notes(documents, text_paths, used_paths, duplicates) + table_notes
        if not result.documents:
            error = next(_create_error(file, record) for file, record in documents if record.error)
            raise DataError(f"no file could be read; the first: {error}", self._request.paths[0])
        return result

    def _load_records(self, files: list[CorpusFile], analyzer: str | None) -> dict[str, list[DocumentRecord]]:
        """Return the document records of `files` by path, importing the files that have none."""
        columns, records_by_key = self._request.columns, self._records_by_key
        file_jobs = [create_job(file, columns, self.analyzer_version if analyzer else None) for file in files]
        parts = {
            job.key: split_job(job, columns, analyzer, self._workers.jobs)
            for job in file_jobs
            if job.key not in records_by_key
        }
        self._run_jobs(list(chain(*parts.values())), analyzer)
        for key, jobs in parts.items():
            if jobs[0].part and not has_errors(chain(*(part_records := [records_by_key[job.key] for job in jobs]))):
                file, records_by_key[key] = jobs[0].file, merge_parts(jobs, part_records)
                # Stored too, since an archive's parts depend on the number of workers.
                record = ImportRecord(file.path, file.stamp, records_by_key[key])
                self._cache.write_json(create_random_name("record"), {key: record})
        # A part may fail because of a false split point; only the whole file gives the true error and line.
        self._run_jobs(file_jobs, analyzer)
        return {job.file.path: records_by_key[job.key] for job in file_jobs}

    def _run_jobs(self, jobs: list[ImportJob], analyzer: str | None) -> None:
        request = self._request
        jobs = [job for job in jobs if job.key not in self._records_by_key]
        if not jobs:
            return
        tasks = [
            ImportTask(self._cache, batch, request.columns, analyzer, request.skip_bad)
            for batch in batch_jobs(jobs, analyzer, self._workers.jobs)
        ]
        self._total_bytes += sum(job.size for job in jobs)
        is_in_process = len(jobs) == 1 and not self._workers.scheduler  # typically one archive
        results = self._workers.map(
            partial(run_import_task, on_read=self._report_offset if is_in_process else None),
            tasks,
            threads=False,
            is_fork_safe=not analyzer,  # an analyzer's libraries may have started threads
            on_start=partial(self._advance_progress, 0),
        )
        for task, name in zip(tasks, results, strict=True):
            if not (stored_records := {record.key: record for record in read_records(self._cache, name)}):
                raise CorruptEntryError(name)
            for job in task.jobs:
                records = self._records_by_key[job.key] = stored_records[job.key].parse_documents()
                if any(record.segments for record in records):
                    self.imported_paths.add(job.file.path)
                for record in reversed(records):  # an archive's own error comes last, and causes the others
                    if record.error and not job.part and not request.skip_bad:
                        raise _create_error(job.file, record)
            self._advance_progress(sum(job.size for job in task.jobs))

    def _advance_progress(self, size: int) -> None:
        self._done_bytes += size
        self._report_progress(self._done_bytes)

    def _report_offset(self, offset: int) -> None:
        if self._reported_bytes + _PROGRESS_STEP < self._done_bytes + offset < self._total_bytes:
            self._report_progress(self._done_bytes + offset)

    def _report_progress(self, done_bytes: int) -> None:
        self._reported_bytes = done_bytes
        if self._progress:
            self._progress(done_bytes, self._total_bytes)

    def _reject_empty_paths(
        self, file_groups: Sequence[list[CorpusFile]], records_by_path: dict[str, list[DocumentRecord]]
    ) -> None:
        """Raise DataError for a path with no corpus, unless it is one file among several, as from a shell's `*`."""
        group_has_tokens = [
            any(record.segments for file in group for record in records_by_path[file.path]) for group in file_groups
        ]
        for path, group, has_tokens in zip(self._request.paths, file_groups, group_has_tokens, strict=True):
            errors = [
                _create_error(file, record) for file in group for record in records_by_path[file.path] if record.error
            ]
            if has_tokens or (any(group_has_tokens) and (errors or [file.name for file in group] == [path])):
                continue
            if errors:
                raise DataError(f"no file could be read; the first: {errors[0]}", path)
            if not any(file.size for file in group):
                raise DataError("is empty", path)
            raise DataError("holds no corpus in a format that valdsl reads", path)


def _use_path(file: CorpusFile, original: CorpusFile) -> CorpusFile:
    return file if file is original else file._replace(path=original.path)


def _has_source_tokens(files: list[CorpusFile], records_by_path: dict[str, list[DocumentRecord]]) -> bool:
    """Whether any of `files` has tokens, other than in a treebank that valdsl annotated."""
    return any(record.segments and not record.output_type for file in files for record in records_by_path[file.path])


def _select_texts(groups: list[list[CorpusFile]], records_by_path: dict[str, list[DocumentRecord]]) -> set[str]:
    """Return the paths to import with the analyzer. Beside an annotated corpus, plain text is a README or a copy."""
    text_groups = [group for group in groups if not _has_source_tokens(group, records_by_path)]
    # A shell expands `treebank/*` to explicit names, including those of the README and the licence.
    has_annotated_corpus = len(text_groups) < len(groups)
    return {
        file.path
        for file in chain(*text_groups)
        for record in records_by_path[file.path]
        if ((file.explicit and not has_annotated_corpus) if record.excluded_by_name else record.is_plain_text)
    }


def _select_text_copies(files: list[CorpusFile], records_by_path: dict[str, list[DocumentRecord]]) -> set[str]:
    """Return the paths that differ from an annotated file's only in their suffix, as a treebank's `.txt` files do."""
    stems = {os.path.splitext(file.path)[0] for file in files if _has_source_tokens([file], records_by_path)}  # noqa: PTH122
    return {file.path for file in files if file.path.removesuffix(".txt") in stems}


def _select_outputs(groups: list[list[CorpusFile]], records_by_path: dict[str, list[DocumentRecord]]) -> set[str]:
    """Return the paths whose annotated treebanks are read: those of a group that has no other corpus."""
    return {file.path for group in groups if not _has_source_tokens(group, records_by_path) for file in group}


def _create_error(file: CorpusFile, record: DocumentRecord) -> DataError:
    assert record.error
    return DataError(record.error[0], file.name + record.member, record.error[1])


def _get_document_name(file: CorpusFile, record: DocumentRecord) -> str:
    return (file.name + record.member).encode(errors="replace").decode()


def _list_notes(
    documents: list[tuple[CorpusFile, DocumentRecord]],
    analyzed_paths: set[str],
    table_paths: set[str],
    duplicates: dict[int, int],
) -> list[str]:
    non_corpus_names: list[str] = []
    text_names: list[str] = []
    output_names, duplicate_names, errors, split_counts = [], [], [], {}
    for index, (file, record) in enumerate(documents):
        if record.segments and not (record.error or record.split_sentence_count or index in duplicates):
            continue
        name = _get_document_name(file, record)
        if record.error:
            errors.append(f"skipped {_create_error(file, record)}")
        elif index in duplicates:
            duplicate_names.append(f"{name} (read as {_get_document_name(*documents[duplicates[index]])})")
        elif record.segments:
            split_counts[name] = record.split_sentence_count
        elif record.output_type:
            output_names.append(name)
        elif record.format_name != HEADER_FORMAT and file.real_path not in table_paths:
            is_unread_text = record.is_plain_text and not record.excluded_by_name and file.path not in analyzed_paths
            (text_names if is_unread_text else non_corpus_names).append(name)
    notes = []
    for names, noun, reason, hint in (
        (non_corpus_names, "file", "with no corpus", ""),
        (text_names, "plain text file", "beside annotated ones", _PLAIN_TEXT_HINT),
        (output_names, "file", "that valdsl wrote", ""),
        (duplicate_names, "file", "with the same text as another", ""),
    ):
        if names:
            notes.append(f"passed over {format_quantity(len(names), noun)} {reason}: {_format_names(names)}{hint}")
    if errors:
        notes += [*errors[:_MAX_LISTED_ERRORS], f"skipped {format_quantity(len(errors), 'bad file')}"]
    if split_counts:
        sentences = format_quantity(sum(split_counts.values()), "sentence")
        split_names = _format_names(list(split_counts))
        notes.append(f"cut {sentences} into stretches of {MAX_SENTENCE_TOKENS} tokens, in {split_names}")
    return notes


def _format_names(names: list[str]) -> str:
    return ", ".join(names[:_MAX_LISTED_NAMES]) + (", ..." if len(names) > _MAX_LISTED_NAMES else "")
