"""DuckDB connections to a results file, with their error messages and their handling of SIGINT."""

import re
import shutil
import signal
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from valdsl.util.errors import DataError

IN_MEMORY = Path(":memory:")
LOCK_TIMEOUT_SECONDS = 5.0  # the editor holds the lock for under a second at a time
_LOCK_POLL_SECONDS = 0.05

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "checkpoint_threshold": "1MB",  # a larger run is written to the file directly, bypassing the WAL
    "memory_limit": "1GB",  # above it, DuckDB spills to a directory beside the file
    "storage_compatibility_version": "v1.4.0",  # so that DuckDB 1.4 clients open the file too
}
# These would double the time to write a run, to save a third of its size.
_SLOW_CODECS = "fsst,dict_fsst,zstd,alp,alprd,rle,roaring"
_SESSION_SETTINGS = f"set enable_progress_bar = false; set disabled_compression_methods = '{_SLOW_CODECS}'"
FOREIGN_FILE_MESSAGE = "not a valdsl results file, so it is left as it is; name another with --db"
_DAMAGED_FILE_MESSAGE = "the results file is truncated or damaged; restore it from a backup, or delete it and run again"
_LOCK_ERROR = "Could not set lock|being used by another process"
_DAMAGE_ERROR = "Corrupt database file|Could not read (?:enough|all) bytes|Failure while replaying WAL"
_ERROR_MESSAGES = {
    _DAMAGE_ERROR: _DAMAGED_FILE_MESSAGE,
    _LOCK_ERROR: (
        "in use by another program{holder}; close it there (in a notebook, close the connection), or use another --db"
    ),
    "different configuration|file handle conflict": "still open in this program; close the earlier results first",
    "not a valid DuckDB database|Extension .* not|in-memory database": FOREIGN_FILE_MESSAGE,
    "newer version of DuckDB|version number": "written by a newer DuckDB; upgrade valdsl",
    "No space left|quota exceeded|File too large": "the disk is full; earlier runs are kept",
}


def open_connection(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    """Connect to `path`, waiting at most `LOCK_TIMEOUT_SECONDS` for another process to release its lock."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            return _connect_once(path, read_only)
        except DataError as error:
            if not is_locked(error) or time.monotonic() >= deadline:
                raise
        time.sleep(_LOCK_POLL_SECONDS)


def _connect_once(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    with translate_errors(path):
        # An absolute path is never interpreted as `:memory:` or the address of a service.
        try:
            connection = duckdb.connect(path.absolute(), read_only, _CONFIG)
        except duckdb.ConnectionException:  # this program has it open for writing, as after a run in a notebook
            connection = duckdb.connect(path.absolute(), False, _CONFIG)
        connection.execute(_SESSION_SETTINGS)
    return connection


def connect_in_memory() -> duckdb.DuckDBPyConnection:
    # DuckDB creates this directory only to spill, and removes it. Its default is in the working directory.
    spill_directory = str(Path(tempfile.gettempdir(), f"valdsl-{uuid.uuid4().hex}"))
    return duckdb.connect(config=_CONFIG | {"temp_directory": spill_directory}).execute(_SESSION_SETTINGS)


def copy_database(path: Path, copy: Path) -> None:
    """Copy the database at `path` and its WAL. The caller must have it open for reading."""
    source = path.resolve()
    # The read lock excludes writers until `copyfile` closes `source`, so the WAL is copied first.
    with suppress(FileNotFoundError):
        shutil.copyfile(f"{source}.wal", f"{copy}.wal")
    shutil.copyfile(source, copy)


def is_locked(error: BaseException) -> bool:
    """Return whether `error`, raised by `open_connection`, means that another process has the file open."""
    return bool(re.search(_LOCK_ERROR, str(error.__cause__)))


def is_damaged(error: duckdb.Error) -> bool:
    return bool(re.search(_DAMAGE_ERROR, str(error)))


@contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    """Convert a DuckDB error into a DataError for `path`, and an interrupted query into KeyboardInterrupt."""
    try:
        yield
    except (duckdb.Error, RuntimeError) as error:
        message = str(error)
        if isinstance(error, duckdb.InterruptException) or message == "Query interrupted":
            raise KeyboardInterrupt from error
        if isinstance(error, RuntimeError):
            raise
        pid_match = re.search(r"PID (\d+)", message)
        holder = f" (process {pid_match[1]})" if pid_match else ""
        for pattern, cause in _ERROR_MESSAGES.items():
            if re.search(pattern, message):
                raise DataError(cause.format(holder=holder), path) from error
        raise DataError(message.partition("\n")[0], path) from error


@contextmanager
def forward_interrupts(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """On SIGINT, interrupt all threads of the running query. By default, DuckDB waits for their tasks to finish."""

    def interrupt_query(interrupt: Callable[[], object]) -> None:
        with suppress(duckdb.Error):
            connection.interrupt()
        interrupt()

    with _handle_interrupts(interrupt_query):
        yield


@contextmanager
def defer_interrupts() -> Iterator[None]:
    """Defer SIGINT until the block has ended."""
    pending: list[Callable[[], object]] = []
    with _handle_interrupts(pending.append):
        yield
    if pending:
        pending[0]()


@contextmanager
def _handle_interrupts(handler: Callable[[Callable[[], object]], None]) -> Iterator[None]:
    """On SIGINT, call `handler` with a function that runs the previous signal handler."""
    previous = signal.getsignal(signal.SIGINT)
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda number, frame: handler(lambda: previous(number, frame)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
