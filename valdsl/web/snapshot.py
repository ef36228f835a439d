"""A private, writable copy of a results file, which follows that file and its runs' decisions files.

The editor holds no lock on the results file, so it blocks no other command.
"""

import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from valdsl.api.decisions import apply_decisions, get_decisions_path
from valdsl.api.results import Results
from valdsl.database.connection import copy_database, is_locked, open_connection
from valdsl.database.results_file import ResultsFile
from valdsl.queries.base import Row
from valdsl.util.errors import ValdslError
from valdsl.web.entry_cache import EntryCache

_DIRECTORY_PREFIX = "valdsl-editor-"
_LOCK_NAME = "lock"
_COPY_NAME = "copy.duckdb"

FileSignature = tuple[int, int, int] | None


def get_file_signature(path: Path) -> FileSignature:
    """Return a value that changes whenever the file at `path` does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class Snapshot:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()  # serializes the use of the connection
        self._refresh_error: str | None = None
        self._decision_states: dict[str, tuple[FileSignature, str | None]] = {}  # by run: the file applied, its error
        self._entry_caches: dict[str, EntryCache] = {}
        _remove_orphaned_copies()
        ResultsFile.open_for_reading(path).close()  # raises the usual errors for a missing or foreign file
        self._signature, self._file, self._resources = self._create_copy()

    def close(self) -> None:
        with self._lock:
            self._resources.close()

    def refresh_copy(self) -> None:
        """Copy the results file again if it has changed. While a run is writing it, the old copy stays in use."""
        if self._get_signature() == self._signature:
            return
        try:
            signature, file, resources = self._create_copy()
        except (ValdslError, OSError) as error:
            self._refresh_error = None if is_locked(error) else f"Still showing the earlier results: {error}"
            return
        with self._lock:
            self._resources.close()
            self._signature, self._file, self._resources = signature, file, resources
            self._refresh_error = None
            self._decision_states.clear()
            self._entry_caches.clear()

    @contextmanager
    def open_run(self, run: str | None) -> Iterator[Results]:
        """Yield `run`, by default the latest, with its decisions file applied, for exclusive use."""
        with self._lock:
            results = Results(self._file, self._file.resolve_run(run))
            self.follow_decisions(results)
            yield results

    def follow_decisions(self, results: Results, force: bool = False) -> None:
        """Apply the decisions file if it has changed. A missing or invalid one leaves the stored decisions."""
        path = get_decisions_path(results)
        signature, state = get_file_signature(path), self._decision_states.get(results.run)
        if state and state[0] == signature and not force:
            return
        message = None
        try:
            if signature:
                changed_verbs = apply_decisions(results, path)
                if results.run in self._entry_caches:
                    self._entry_caches[results.run].stale_verbs.update(changed_verbs)
        except (ValdslError, OSError) as error:
            message = f"The decisions file cannot be read, so nothing can be saved: {error}"
        self._decision_states[results.run] = signature, message

    def get_entry_cache(self, results: Results) -> EntryCache:
        if results.run not in self._entry_caches:
            self._entry_caches[results.run] = self._resources.enter_context(closing(EntryCache(results)))
        return self._entry_caches[results.run]

    def get_version(self, results: Results) -> Row:
        """Return a value that changes with the run or its decisions, and the error that the page should show."""
        signature, message = self._decision_states[results.run]
        [(created,)] = results.file.fetch_rows("select created from stored_runs where run = ?", results.run)
        return {
            "run": f"{results.run} {created}",
            "files": f"{self._signature} {signature}",
            "error": message or self._refresh_error,
        }

    def _get_signature(self) -> tuple[FileSignature, FileSignature]:
        return get_file_signature(self.path), get_file_signature(Path(f"{self.path.resolve()}.wal"))

    def _create_copy(self) -> tuple[tuple[FileSignature, FileSignature], ResultsFile, ExitStack]:
        with ExitStack() as resources:
            directory = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix=_DIRECTORY_PREFIX)))
            resources.enter_context(FileLock(directory / _LOCK_NAME, thread_local=False))
            copy = directory / _COPY_NAME
            with open_connection(self.path, read_only=True):
                signature = self._get_signature()
                copy_database(self.path, copy)
            file = resources.enter_context(ResultsFile.open_for_writing(copy))
            file.path = self.path  # for messages, and to locate the decisions files
            file.resolve_run(None)
            return signature, file, resources.pop_all()


def _remove_orphaned_copies() -> None:
    """Remove the copies of editors that were killed. A running editor holds the lock in its directory."""
    for copy in Path(tempfile.gettempdir()).glob(f"{_DIRECTORY_PREFIX}*/{_COPY_NAME}"):
        with suppress(OSError), FileLock(copy.with_name(_LOCK_NAME), timeout=0):  # `Timeout` is an OSError
            shutil.rmtree(copy.parent)
