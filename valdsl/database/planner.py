"""Planner settings for steps that are written in the order in which their joins should run."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import duckdb

# An aggregate whose integer keys span up to 2**18 values uses an array instead of a hash table.
_SETTINGS = "set disabled_optimizers = 'join_order,build_side_probe_side'; set perfect_ht_threshold = 18"
_RESET = "reset disabled_optimizers; reset perfect_ht_threshold"


@contextmanager
def keep_join_order(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """In the block, joins run from left to right, and each builds the hash table of its right side.

    The planner misjudges the sizes of aggregates and CTEs, and would often build the table of the larger side.
    """
    connection.execute(_SETTINGS)
    try:
        yield
    finally:
        with suppress(duckdb.TransactionException):  # an aborted transaction refuses all statements
            connection.execute(_RESET)
