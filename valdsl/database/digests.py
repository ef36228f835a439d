"""Digests of the inputs of a stage of a run, by which a later run finds stored results that it can reuse."""

import hashlib

from duckdb import DuckDBPyConnection

from valdsl.database.schema import compute_sql_digest


def compute_stage_digest(directory: str, *inputs: object) -> str:
    """Return a hash of the steps below sql/`directory`, and of the `repr` of their `inputs`."""
    return hashlib.sha256(repr((inputs, compute_sql_digest(directory))).encode()).hexdigest()


def list_digest_runs(connection: DuckDBPyConnection, table: str, digest: str | None) -> list[str]:
    """Return the runs that have `digest` in `table`."""
    return [run for (run,) in connection.execute(f"select run from {table} where digest = ?", [digest]).fetchall()]
