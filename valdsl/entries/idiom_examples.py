"""Stores examples of a run's idioms, which are known only after the corpus is matched."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pyarrow as pa
from duckdb import DuckDBPyConnection

from valdsl.corpus.store.loader import ShardRef
from valdsl.database.bulk_insert import insert_table
from valdsl.entries.example_ranking import Candidate, rank_examples
from valdsl.extraction.excerpts import find_sentences, mark_phrases

_EXAMPLE_COUNT = 2  # of each idiom
# Of the uses with one text, the first in this order is kept.
_USES_QUERY = """
    select *, row_number() over (order by penalty, hash(sentence, token), document_index, frame) as preference
    from idiom_example_uses
"""
_EXAMPLE_COLUMNS = ["document_id", "sentence", "token", "frame_id", "text", "spans"]


@contextmanager
def store_idiom_examples(connection: DuckDBPyConnection, run: str, shards: Sequence[ShardRef]) -> Iterator[None]:
    """During the block, read the texts of `idiom_example_uses` from `shards`. After it, store each idiom's best."""
    uses = connection.sql(_USES_QUERY).to_arrow_table()
    with ThreadPoolExecutor(1) as executor:
        examples = executor.submit(_build_examples, uses, shards) if uses.num_rows else None
        yield
    if examples:
        insert_table(connection, "stored_idiom_examples", run, examples.result())


def _build_examples(uses: pa.Table, shards: Sequence[ShardRef]) -> pa.Table:
    uses = pa.concat_tables(_read_texts(uses, shards)).sort_by("preference")
    idiom_ids, ranks, rows = zip(*_choose_examples(uses), strict=True)
    examples = uses.select(_EXAMPLE_COLUMNS).take(list(rows))
    return examples.add_column(0, "rank", [ranks]).add_column(0, "idiom_id", [idiom_ids])


def _read_texts(uses: pa.Table, shards: Sequence[ShardRef]) -> Iterator[pa.Table]:
    """Yield the `uses` of each of `shards`, with their `text` and `spans`."""
    documents, sentence_numbers = uses["document_index"].to_numpy(), uses["sentence"].to_numpy()
    for shard_ref in shards:
        rows, sentences = find_sentences(shard := shard_ref.load(), documents, sentence_numbers)
        if len(rows):
            part = uses.take(rows)
            texts, spans = mark_phrases(shard, sentences, part["phrases"].combine_chunks())
            yield part.drop_columns("phrases").append_column("text", texts).append_column("spans", spans)


def _choose_examples(uses: pa.Table) -> Iterator[tuple[int, int, int]]:
    """Yield the idiom's id, the rank and the row in `uses` of each example."""
    candidates = list(map(Candidate, *(uses[name].to_pylist() for name in Candidate._fields)))
    rows_by_text: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for row, idiom_id in enumerate(uses["candidate_id"].to_pylist()):
        rows_by_text[idiom_id].setdefault(candidates[row].text, row)
    for idiom_id, text_rows in rows_by_text.items():
        rows = list(text_rows.values())
        for rank, index in enumerate(rank_examples(candidates[row] for row in rows)[:_EXAMPLE_COUNT], 1):
            yield idiom_id, rank, rows[index]
