"""Caches each shard's tables in the corpus store, by grammar, so that a run matches only the shards that changed."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.store.loader import ShardRef
from valdsl.corpus.store.shard_entries import read_entry, write_entry
from valdsl.extraction.shard_tables import ShardTables


def write_shard_tables(shard: ShardRef, key: str, shard_tables: ShardTables) -> None:
    """Write one row with a list of rows for each table. The totals are in the metadata."""
    columns = {
        name: pa.ListArray.from_arrays([0, len(table)], _narrow_columns(table))
        for name, table in shard_tables.tables.items()
    }
    write_entry(shard, key, pa.table(columns, metadata={"totals": shard_tables.totals}))


def read_shard_tables(
    shard: ShardRef, key: str, table_names: Collection[str], verify_checksum: bool = True
) -> ShardTables | None:
    """Return the entry with the tables `table_names`, or None if it is missing or corrupt."""
    if (row := read_entry(shard, key, verify_checksum)) is None:
        return None
    tables = {name: _widen_columns(row[name].chunk(0).values) for name in row.column_names if name in table_names}
    return ShardTables(tables, row.schema.metadata[b"totals"].decode())


def _narrow_columns(table: pa.Table) -> pa.StructArray:
    """Return `table`'s rows, with 32-bit integers in as few bytes as hold them. Compression would cost far more."""
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    for index, column in enumerate(columns):
        if column.type == pa.int32():
            magnitude = max(abs(bound.as_py() or 0) for bound in pc.min_max(column).values())
            if magnitude < 2**15:
                columns[index] = column.cast(pa.int8() if magnitude < 2**7 else pa.int16(), safe=False)
    return pa.StructArray.from_arrays(columns, table.column_names)


def _widen_columns(rows: pa.StructArray) -> pa.Table:
    columns = [
        column.cast(pa.int32()) if column.type in (pa.int8(), pa.int16()) else column for column in rows.flatten()
    ]
    return pa.table(columns, rows.type.names)
