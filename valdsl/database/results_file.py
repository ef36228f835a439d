"""A results file, open for reading or for adding runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import duckdb

from valdsl.database import schema
from valdsl.database.connection import (
    IN_MEMORY,
    connect_in_memory,
    copy_database,
    defer_interrupts,
    forward_interrupts,
    is_locked,
    open_connection,
    translate_errors,
)
from valdsl.database.migrations import get_current_format, read_format, upgrade_schema
from valdsl.util.errors import DataError, UsageError, format_suggestion

_NO_RUNS_MESSAGE = "holds no runs; `valdsl run` adds one"
_SLOW_UPGRADE_BYTES = 50 * 2**20


class ResultsFile:
    def __init__(self, path: Path, connection: duckdb.DuckDBPyConnection) -> None:
        self.path, self.connection = path, connection
        self.notices: list[str] = []  # about an upgrade, such as what it did to the user's own tables
        self._remove_on_close = False
        self._copy_directory: TemporaryDirectory[str] | None = None

    @classmethod
    def open_for_reading(cls, path: Path | str) -> Self:
        """Open `path` read-only. A file of an earlier release is left unchanged and read through an upgraded copy."""
        path = Path(path)
        if not path.is_file():
            raise DataError("no such results file; `valdsl run` makes one, and --db names another", path)
        results = cls(path, open_connection(path, read_only=True))
        with results.close_on_error():
            stored_format = read_format(results.connection, path)
            if stored_format is None:
                raise DataError(_NO_RUNS_MESSAGE, path)
            if stored_format != get_current_format():
                results.apply_to_copy(results._upgrade_schema)
        return results

    @classmethod
    def open_for_writing(cls, path: Path | str) -> Self:
        """Lock and upgrade `path`, or create it. A file created here is removed on closing unless it has a run."""
        path = Path(path)
        is_new = path != IN_MEMORY and _prepare_for_writing(path)
        try:
            results = cls(path, connect_in_memory() if path == IN_MEMORY else open_connection(path, read_only=False))
        except BaseException as error:
            if is_new and not is_locked(error):  # a partial header would block the next run
                _remove_database(path)
            raise
        with results.close_on_error():
            stored_format = read_format(results.connection, path)
            results._remove_on_close = is_new and stored_format is None  # another process may have created it first
            with results.transaction():
                results.notices = upgrade_schema(results.connection, stored_format)
                results.drop_temporary_tables()
        return results

    def _upgrade_schema(self) -> None:
        with self.transaction():
            self.notices = upgrade_schema(self.connection, read_format(self.connection, self.path))
        if self.path.stat().st_size > _SLOW_UPGRADE_BYTES:
            self.notices.append(
                f"{self.path} is from another release, so each command first upgrades a copy of it."
                " `valdsl sql --write 'from valdsl_format'` upgrades the file itself, once."
            )

    def apply_to_copy(self, update: Callable[[], None]) -> None:
        """Call `update` on a writable temporary copy of the file, and go on reading that copy."""
        if self.fetch_rows(
            "select 1 from duckdb_databases() where database_name = current_database() and not readonly"
        ):
            update()  # this program is the file's writer, whose lock a copy would release
            return
        is_copied = self._copy_directory is not None
        self._copy_directory = self._copy_directory or TemporaryDirectory(prefix="valdsl-")
        copy = Path(self._copy_directory.name, self.path.name)
        if not is_copied:
            copy_database(self.path, copy)
        self.connection.close()
        self.connection = open_connection(copy, read_only=False)
        update()
        with translate_errors(self.path):
            self.connection.close()
        self.connection = open_connection(copy, read_only=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            with translate_errors(self.path):
                self.connection.close()
        finally:
            if self._copy_directory:
                self._copy_directory.cleanup()
            if self._remove_on_close:
                self._remove_on_close = False
                _remove_database(self.path)

    @contextmanager
    def close_on_error(self) -> Iterator[None]:
        """Close the file if the block raises; otherwise leave it open."""
        try:
            yield
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, on_commit: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Commit the block's changes atomically. SIGINT is deferred until `on_commit` has run after the commit."""
        with translate_errors(self.path), forward_interrupts(self.connection):
            self.connection.begin()
            try:
                yield
                has_first_run = self._remove_on_close and bool(self.list_runs())
                with defer_interrupts():
                    self.connection.commit()
                    if has_first_run:
                        self._remove_on_close = False
                    on_commit()
            except BaseException:
                with suppress(duckdb.Error):  # a failed commit has rolled back already
                    self.connection.rollback()
                raise

    def has_observations(self, key: str) -> bool:
        return bool(self.fetch_rows("select 1 from stored_sets where key = ?", key))

    def drop_temporary_tables(self) -> None:
        """Drop the steps' temporary tables, which would slow the commit down."""
        for (table,) in self.fetch_rows("select table_name from duckdb_tables() where temporary"):
            self.connection.execute(f"drop table temp.{table}")

    def get_warnings(self, key: str) -> list[str]:
        return [text for (text,) in self.fetch_rows("select unnest(warnings) from stored_sets where key = ?", key)]

    def list_runs(self) -> list[str]:
        """Return the run names, from the earliest to the latest."""
        return [name for (name,) in self.fetch_rows("select run from stored_runs order by number")]

    def resolve_run(self, name: str | None) -> str:
        """Return `name` if the file has that run, or the latest run's name if `name` is None."""
        names = self.list_runs()
        if not names:
            raise DataError(_NO_RUNS_MESSAGE, self.path)
        if name is not None and name not in names:
            raise UsageError(
                f"{self.path} has no run `{name}`, only {', '.join(names)}{format_suggestion(name, names)}"
            )
        return names[-1] if name is None else name

    def restrict_to_run(self, run: str) -> None:
        """Until the file is closed, shadow each view with a temporary one that has only the rows of `run`."""
        [(catalog,)] = self.fetch_rows("select current_database()")
        literal = run.replace("'", "''")
        database = '"' + catalog.replace('"', '""') + '"'
        for view in schema.list_run_views(self.connection):
            self.connection.execute(f"create temp view {view} as from {database}.main.{view} where run = '{literal}'")

    def fetch_rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with translate_errors(self.path):
            return self.connection.execute(sql, parameters).fetchall()


def _prepare_for_writing(path: Path) -> bool:
    """Raise DataError unless `path` is absent, empty or a results file. Return whether the file will be created."""
    if path.exists() and not path.is_file():
        raise DataError("not a file; --db names the results file itself", path)
    if path.exists() and path.stat().st_size:
        with open_connection(path, read_only=True) as connection:  # a writer might alter a file that it then refuses
            read_format(connection, path)
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    path.resolve().unlink(missing_ok=True)
    return True


def _remove_database(path: Path) -> None:
    resolved_path = path.resolve()
    resolved_path.unlink(missing_ok=True)
    Path(f"{resolved_path}.wal").unlink(missing_ok=True)
