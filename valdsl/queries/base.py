"""Run the queries in sql/queries, which are not installed in a results file."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from operator import call
from typing import Any

from valdsl.database.connection import translate_errors
from valdsl.database.results_file import ResultsFile
from valdsl.database.schema import read_step

Row = dict[str, Any]
NO_LIMIT = 2**62

_THREAD_COUNT = 3


def run_query(file: ResultsFile, query_name: str, **parameters: object) -> list[Row]:
    with translate_errors(file.path):
        cursor = file.connection.execute(read_step(f"queries/{query_name}"), parameters)
        columns = [name for name, *_ in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]


def call_concurrently(file: ResultsFile, *functions: Callable[[ResultsFile], Any]) -> list[Any]:
    """Return the result of each of `functions`, called with its own cursor: a small query does not use all cores."""
    cursors = [file.connection.cursor() for _ in functions]
    executor = ThreadPoolExecutor(_THREAD_COUNT)
    try:
        return list(executor.map(call, functions, (ResultsFile(file.path, cursor) for cursor in cursors)))
    finally:
        for cursor in cursors:  # after an error or SIGINT, the other queries need not finish
            cursor.interrupt()
        executor.shutdown(cancel_futures=True)
        for cursor in cursors:
            cursor.close()


def list_golds(file: ResultsFile, run: str) -> list[str]:
    return [
        name
        for (name,) in file.fetch_rows("select dictionary from dictionaries where run = ? and is_gold order by 1", run)
    ]
