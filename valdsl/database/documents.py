"""Storing a corpus's metadata, sentence ids and options with its observation set."""

from typing import TYPE_CHECKING, NamedTuple

from duckdb import DuckDBPyConnection

if TYPE_CHECKING:
    from valdsl.corpus.store.loader import Corpus


class CorpusOptions(NamedTuple):
    analyzer: str | None = None
    where: tuple[tuple[str, str], ...] = ()


def store_documents(connection: DuckDBPyConnection, set_id: int, corpus: "Corpus") -> None:
    """Describe `corpus` in the observation set `set_id`, which has just been added."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from valdsl.database.bulk_insert import insert_table

    query = f"select document_id from stored_documents where set_id = {set_id:d} order by document_index"
    document_ids = connection.sql(query).to_arrow_table()[0]
    documents = {
        "document_id": document_ids,
        "tokens": pa.array(corpus.document_token_counts, pa.int64()),
        "metadata": pa.array(corpus.metadata, pa.map_(pa.string(), pa.string())),
    }
    insert_table(connection, "stored_document_metadata", set_id, pa.table(documents))
    conditions = pa.array([corpus.where], pa.list_(pa.list_(pa.string())))
    options = pa.table({"analyzer": pa.array([corpus.analyzer], pa.string()), "conditions": conditions})
    insert_table(connection, "stored_corpus_options", set_id, options)
    for shard_ref in corpus.shards if corpus.has_sentence_ids else ():
        if len((shard := shard_ref.load()).sentence_ids):
            columns = [document_ids.take(shard.sentence_documents), shard.sentence_numbers, shard.sentence_ids]
            ids = pa.table(columns, ["document_id", "sentence", "id"])
            insert_table(connection, "stored_sentence_ids", set_id, ids.filter(pc.not_equal(shard.sentence_ids, "")))


def load_corpus_options(connection: DuckDBPyConnection, run: str) -> CorpusOptions:
    """Return the options that open the corpus of `run` again."""
    query = "select analyzer, conditions from stored_corpus_options join stored_runs using (set_id) where run = ?"
    for analyzer, conditions in connection.execute(query, [run]).fetchall():
        return CorpusOptions(analyzer, tuple(map(tuple, conditions)))
    return CorpusOptions()
