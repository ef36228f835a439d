"""Open a results file: one run as DuckDB relations, or the whole file for SQL statements."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

import duckdb
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyConnection, DuckDBPyRelation

from valdsl.database.connection import forward_interrupts, is_damaged, translate_errors
from valdsl.database.results_file import ResultsFile
from valdsl.entries.updates import follow_decisions
from valdsl.queries.base import call_concurrently
from valdsl.queries.lookup import find_lemma_run
from valdsl.util.errors import UsageError
from valdsl.util.text import print_message

DEFAULT_DB = "results.duckdb"

Rows = list[tuple[Any, ...]]

_BATCH_ROW_COUNT = 50_000
_STATEMENT_TYPES_WITHOUT_ROWS = ("CREATE", "DROP", "ALTER", "SET", "ATTACH", "LOAD", "TRANSACTION")


class Results:
    """One run of an open results file. The file stays locked against other writers until `close`; use `with`."""

    def __init__(self, file: ResultsFile, run: str) -> None:
        self.file, self.run = file, run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def close(self) -> None:
        self.file.close()

    @property
    def connection(self) -> DuckDBPyConnection:
        return self.file.connection

    def sql(self, query: str, *parameters: object) -> DuckDBPyRelation:
        """Run `query` over all runs in the file, binding `parameters` to its `?` placeholders."""
        return self.connection.sql(query, params=parameters or None)

    def relation(self, name: str) -> DuckDBPyRelation:
        """Return this run's rows of the view or table `name`."""
        return self.connection.table(name).filter(ColumnExpression("run") == ConstantExpression(self.run))

    @property
    def observations(self) -> DuckDBPyRelation:
        return self.relation("observations")

    @property
    def contingency(self) -> DuckDBPyRelation:
        return self.relation("contingency")

    @property
    def statistics(self) -> DuckDBPyRelation:
        return self.relation("statistics")

    @property
    def lexicon(self) -> DuckDBPyRelation:
        return self.relation("lexicon")

    @property
    def evaluation(self) -> DuckDBPyRelation:
        return self.relation("evaluation")

    @property
    def examples(self) -> DuckDBPyRelation:
        return self.relation("examples")


def load_concurrently(results: Results, loaders: Mapping[str, Callable[[Results], Any]]) -> dict[str, Any]:
    """Return the result of each of `loaders` under its key. They run in threads."""

    def call_loader(loader: Callable[[Results], Any], file: ResultsFile) -> Any:
        return loader(Results(file, results.run))

    values = call_concurrently(results.file, *(partial(call_loader, loader) for loader in loaders.values()))
    return dict(zip(loaders, values, strict=True))


def open_results(db: str | Path = DEFAULT_DB, run: str | None = None, *, lemma: str | None = None) -> Results:
    """Open `run` in the results file `db` for reading. The default is the latest, or the latest that has `lemma`."""
    file = ResultsFile.open_for_reading(db)
    try:
        follow_decisions(file)
        if run is None and lemma is not None:
            run = find_lemma_run(file, lemma)
        return Results(file, file.resolve_run(run))
    except BaseException:
        file.close()
        raise


def execute_sql(
    query: str,
    *,
    db: str | Path = DEFAULT_DB,
    run: str | None = None,
    write: bool = False,
    on_batches: Callable[[list[str], Iterator[Rows]], None] | None = None,
) -> Rows:
    """Execute the statements of `query`, and return the rows of the last one that has a result set.

    `run` restricts the views to that run's rows, and `write` permits changes. To stream large results, pass
    `on_batches`: it receives each result set's column names and row batches, and the return value is empty.
    """
    file = ResultsFile.open_for_reading(db)  # with `write` too, since opening for writing would create a missing file
    if write:
        file.close()
        file = ResultsFile.open_for_writing(db)
    else:
        with file.close_on_error():
            follow_decisions(file)
    connection = file.connection
    rows: Rows = []
    with file, translate_errors(file.path), forward_interrupts(connection), _translate_query_errors():
        for notice in file.notices:
            print_message(notice)
        if run is not None:
            file.restrict_to_run(file.resolve_run(run))
        for statement in connection.extract_statements(query):
            connection.execute(statement)
            if statement.type.name in _STATEMENT_TYPES_WITHOUT_ROWS:
                continue
            if on_batches:
                on_batches([name for name, *_ in connection.description], _fetch_batches(connection))
            else:
                rows = connection.fetchall()
    return rows


def _fetch_batches(cursor: DuckDBPyConnection) -> Iterator[Rows]:
    first_batch = cursor.fetchmany(_BATCH_ROW_COUNT)  # eagerly, so that a failing query raises before any output
    return chain([first_batch], iter(lambda: cursor.fetchmany(_BATCH_ROW_COUNT), []))


@contextmanager
def _translate_query_errors() -> Iterator[None]:
    """Raise UsageError for an error in the user's SQL. An error in the file propagates."""
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, duckdb.IOException) as error:
        if is_damaged(error):
            raise
        hint = "; add --write to change the file" if "read-only mode" in str(error) else ""
        raise UsageError(f"{error}{hint}") from error
