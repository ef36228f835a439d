"""Storing observation sets. Runs that differ only in what follows matching share one."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from valdsl.database.base_sets import TEXT_TABLES, delete_outdated_rows, delete_set_rows
from valdsl.database.bulk_insert import InsertBuffer, insert_rows, insert_table
from valdsl.database.schema import run_step
from valdsl.extraction.base_set import BaseSet
from valdsl.extraction.batches import MatchSummary, ObservationBatch

_BATCH_TABLES = ("stored_cues", "stored_arguments", "partial_counts", "stored_shard_ranges")


def add_observation_set(
    connection: DuckDBPyConnection,
    key: str,
    documents: list[str],
    batches: Iterable[ObservationBatch],
    summary: MatchSummary,
    base: BaseSet,
) -> int:
    """Store `batches` as the set `key`, which takes over `base`'s id and unchanged rows. Return its id."""
    connection.execute("update stored_sets set key = null where key = ?", [key])  # its runs keep the old set
    run_step(connection, "database/create_partial_counts")
    if (set_id := base.set_id) is None:
        [(set_id,)] = connection.execute("select coalesce(max(set_id), 0) + 1 from stored_sets").fetchall()
    else:
        delete_outdated_rows(connection, set_id, base.shard_keys)
    buffer = InsertBuffer(connection, set_id, _BATCH_TABLES)
    for batch in batches:
        buffer.add_rows(batch.cues, batch.arguments, batch.counts, batch.ranges)
        if batch.has_idle_core:
            buffer.flush_rows()
    buffer.flush_rows()

    columns = [base.assign_document_ids(documents), pa.array(documents, pa.string()), pa.arange(0, len(documents))]
    insert_table(connection, "stored_documents", set_id, pa.table(columns, ["id", "name", "index"]))
    for name, table in TEXT_TABLES.items():
        texts = pa.table({"id": pa.arange(0, len(summary.texts[name])), "text": summary.texts[name]})
        insert_table(connection, table, set_id, texts.filter(pc.is_valid(texts["text"])))
    insert_rows(connection, "stored_labels", set_id, [(summary.texts["labels"].to_pylist(),)])
    insert_rows(connection, "stored_hits", set_id, enumerate(summary.hits))
    insert_rows(connection, "stored_skipped", set_id, summary.skipped.items())
    run_step(connection, "database/sum_partial_counts")
    run_step(connection, "database/count_pairs", set_id=set_id)
    run_step(connection, "database/count_features", set_id=set_id)
    connection.execute(
        "insert into stored_sets select $set_id, $key, $warnings, round(coalesce(fsum(pair_count), 0), 6)"
        " from stored_counts where set_id = $set_id",
        {"set_id": set_id, "key": key, "warnings": summary.warnings},
    )
    return int(set_id)


def add_examples(connection: DuckDBPyConnection, set_id: int, examples: Iterable[pa.Table]) -> None:
    buffer = InsertBuffer(connection, set_id, ["stored_examples"])
    for rows in examples:
        buffer.add_rows(rows)
    buffer.flush_rows()


def get_set_id(connection: DuckDBPyConnection, key: str) -> int:
    [(set_id,)] = connection.execute("select set_id from stored_sets where key = ?", [key]).fetchall()
    return int(set_id)


def drop_unused_sets(connection: DuckDBPyConnection) -> None:
    rows = connection.execute("select set_id from stored_sets anti join stored_runs using (set_id)").fetchall()
    for (set_id,) in rows:
        delete_set_rows(connection, set_id)
