"""Bulk inserts, through Arrow."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

_ROW_GROUP_SIZE = 122_880  # rows in a DuckDB row group
_FLUSH_BYTES = 96 * 2**20  # DuckDB compresses a large insert on all cores, and small ones at commit on one


class _ArrowStream:
    """Exposes only the Arrow stream protocol of `table`. For a `pa.Table`, DuckDB imports `pyarrow.dataset`."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table

    def release_rows(self) -> None:
        """DuckDB keeps a registered object until the transaction ends, even if it is unregistered."""
        self._table = self._table.schema.empty_table()

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return self._table.__arrow_c_stream__(requested_schema)


def insert_table(connection: DuckDBPyConnection, table: str, owner: int | str, rows: pa.Table) -> None:
    """Append `rows` to `table`, with `owner`, an observation set's id or a run's name, as their first column."""
    if rows.num_rows:
        # DuckDB would end a row group with each batch, and merge them at the commit.
        if rows.num_rows > _ROW_GROUP_SIZE:
            starts = range(0, rows.num_rows, _ROW_GROUP_SIZE)
            rows = pa.concat_tables(rows.slice(start, _ROW_GROUP_SIZE).combine_chunks() for start in starts)
        connection.register("incoming_rows", stream := _ArrowStream(rows))
        connection.execute(f"insert into {table} select ?, * from incoming_rows", [owner])
        connection.unregister("incoming_rows")
        stream.release_rows()


class InsertBuffer:
    """Collects rows for each of `tables`, and appends them as `insert_table` does once they reach `_FLUSH_BYTES`."""

    def __init__(self, connection: DuckDBPyConnection, owner: int | str, tables: Sequence[str]) -> None:
        self._connection, self._owner, self._tables = connection, owner, tables
        self._batches: list[Sequence[pa.Table]] = []
        self._byte_count = 0

    def add_rows(self, *batch: pa.Table) -> None:
        self._batches.append(batch)
        self._byte_count += sum(rows.nbytes for rows in batch)
        if self._byte_count >= _FLUSH_BYTES:
            self.flush_rows()

    def flush_rows(self) -> None:
        for table, parts in zip(self._tables, zip(*self._batches, strict=True), strict=False):
            insert_table(self._connection, table, self._owner, pa.concat_tables(parts))
        self._batches, self._byte_count = [], 0


def insert_rows(connection: DuckDBPyConnection, table: str, owner: int | str, rows: Iterable[Sequence[object]]) -> None:
    columns = {f"column{index}": pa.array(column) for index, column in enumerate(zip(*rows, strict=True))}
    insert_table(connection, table, owner, pa.table(columns))
