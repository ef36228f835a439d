"""Finding the observation set that an incremental run updates, and removing its outdated rows."""

from collections.abc import Collection, Sequence
from math import lcm

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from valdsl.corpus.store.loader import ShardRef
from valdsl.database.bulk_insert import insert_table
from valdsl.database.schema import fetch_step_table, list_tables, run_step
from valdsl.extraction.base_set import BaseSet
from valdsl.matcher.vm.tables import MAX_SHARES
from valdsl.util.arrays import Array

TEXT_TABLES = {"verbs": "stored_verbs", "frames": "stored_frames", "words": "stored_words"}  # by vocabulary
_RETAINED_TABLES = ("stored_cues", "stored_arguments", "stored_examples")  # all others are small, and written again


def store_set_digests(
    connection: DuckDBPyConnection, set_id: int, grammar_key: str, shards: Sequence[ShardRef], example_digests: Array
) -> None:
    """Record what a later run needs to use the set as its base."""
    columns = {
        "grammar_key": [grammar_key],
        "shard_digests": pa.array([[shard.digest for shard in shards]], pa.list_(pa.string())),
        "example_digests": pa.ListArray.from_arrays([0, len(example_digests)], example_digests),
    }
    insert_table(connection, "stored_set_digests", set_id, pa.table(columns))


def load_base_set(
    connection: DuckDBPyConnection, run: str, grammar_key: str, shards: Sequence[ShardRef]
) -> BaseSet | None:
    """Return the set of `run` if no other run uses it, and it has `grammar_key` and at least half of `shards`."""
    rows = fetch_step_table(connection, "database/find_base_set", run=run, grammar_key=grammar_key)
    if not rows.num_rows:
        return None
    set_id, stored_digests = rows["set_id"][0].as_py(), set(rows["shard_digests"][0].as_py())
    if 2 * sum(shard.digest in stored_digests for shard in shards) < len(shards):
        return None

    def fetch_table(columns: str, table: str) -> pa.Table:
        return connection.sql(f"select {columns} from {table} where set_id = {set_id:d}").to_arrow_table()

    texts = {name: _index_texts(fetch_table("* exclude (set_id)", table)) for name, table in TEXT_TABLES.items()}
    texts["labels"] = fetch_table("unnest(labels)", "stored_labels")[0].combine_chunks()
    documents = list(zip(*fetch_table("document_id, document", "stored_documents").to_pydict().values(), strict=True))
    shard_keys = frozenset(fetch_table("distinct shard_key", "stored_shard_ranges")[0].to_pylist())
    return BaseSet(set_id, documents, texts, shard_keys, rows["example_digests"][0].values.to_numpy())


def _index_texts(rows: pa.Table) -> pa.Array:
    """Return the texts of `rows`, which have an id and a text, by id. An id without a row gets null."""
    ids = rows[0].to_numpy()
    indices = np.full(ids.max(initial=-1) + 1, -1)
    indices[ids] = np.arange(len(ids))
    return rows[1].combine_chunks().take(pa.array(indices, mask=indices < 0))


def delete_outdated_rows(connection: DuckDBPyConnection, set_id: int, retained_keys: Collection[int]) -> None:
    """Keep only the set's examples, and the cues and arguments of the shards with `retained_keys`.

    The counts of those cues move to the temporary table `partial_counts`.
    """
    run_step(connection, "database/list_outdated_ranges", set_id=set_id, retained_keys=list(retained_keys))
    run_step(connection, "database/add_base_counts", set_id=set_id, denominator=lcm(*range(1, MAX_SHARES + 1)))
    run_step(connection, "database/delete_outdated_cues")
    delete_set_rows(connection, set_id, _RETAINED_TABLES)


def delete_set_rows(connection: DuckDBPyConnection, set_id: int, retained_tables: Collection[str] = ()) -> None:
    for table in list_tables("observation_sets") + list_tables("documents"):
        if table not in retained_tables:
            connection.execute(f"delete from {table} where set_id = {set_id:d}")


def delete_outdated_examples(connection: DuckDBPyConnection, set_id: int, retained_pairs: pa.Table) -> None:
    run_step(connection, "database/create_retained_pairs")
    insert_table(connection, "retained_pairs", set_id, retained_pairs)
    run_step(connection, "database/delete_outdated_examples", set_id=set_id)
