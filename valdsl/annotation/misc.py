"""Annotations as attributes of CoNLL-U's MISC column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from valdsl.corpus.shard import Shard
from valdsl.corpus.store.loader import Corpus
from valdsl.database.schema import fetch_step_table
from valdsl.util.arrays import Array, join_runs

AnnotatedShard = tuple[Shard, pa.StringArray]  # with each token's new attributes, or ""

_COUNTS_QUERY = (
    "select count(*) filter (argument), count(*) filter (not argument), count(frame) from treebank_annotations"
)


@dataclass
class Annotated:
    """The number of words annotated as arguments, as adjuncts, and with a frame."""

    arguments: int = 0
    adjuncts: int = 0
    verbs: int = 0


def count_annotations(connection: DuckDBPyConnection) -> Annotated:
    return Annotated(*connection.execute(_COUNTS_QUERY).fetchall()[0])


def get_sentence_keys(shard: Shard) -> Array:
    """Return `document_id << 32 | sentence` for each sentence. The keys ascend."""
    return shard.sentence_documents.astype(np.int64) << 32 | shard.sentence_numbers


def iterate_annotated_shards(connection: DuckDBPyConnection, corpus: Corpus) -> Iterator[AnnotatedShard]:
    """Yield the shards of `corpus`, each with its tokens' attributes from `treebank_annotations`."""
    for shard in (shard_ref.load(verify_checksum=False) for shard_ref in corpus.shards):  # matching has checked it
        keys = get_sentence_keys(shard)
        bounds = {"first_key": int(keys[0]), "last_key": int(keys[-1])}
        rows = fetch_step_table(connection, "annotation/list_attributes", **bounds)
        sentence_starts = shard.sentence_starts[np.searchsorted(keys, rows["sentence_key"].to_numpy())]
        row_indices = np.full(len(shard.words), len(rows), np.int32)
        row_indices[sentence_starts + rows["token"].to_numpy() - 1] = np.arange(len(rows))
        yield shard, pa.concat_arrays([*rows["attributes"].chunks, pa.array([""])]).take(row_indices)


def remove_annotations(miscs: pa.StringArray) -> pa.StringArray:
    """Return `miscs` without valdsl's own attributes, and with "" for `_`."""
    if pc.any(pc.match_substring(miscs, "Valence")).as_py():
        prefixed = pc.binary_join_element_wise("", miscs, "|")
        miscs = pc.utf8_slice_codeunits(pc.replace_substring_regex(prefixed, r"\|Valence(Frame)?=[^|]*", ""), 1)
    return pc.if_else(pc.equal(miscs, "_"), "", miscs)


def join_attributes(first: pa.StringArray, second: pa.StringArray) -> pa.StringArray:
    """Join two columns of attributes, in which "" means none."""
    has_both = pc.and_(pc.not_equal(first, ""), pc.not_equal(second, ""))
    return pc.binary_join_element_wise(first, second, pc.if_else(has_both, "|", ""))


def fill_empty_fields(fields: pa.StringArray) -> pa.StringArray:
    return pc.if_else(pc.equal(fields, ""), "_", fields)


def concatenate_strings(*columns: pa.StringArray | str) -> memoryview:
    """Return the text of `columns`, row after row, in UTF-8."""
    rows = pc.binary_join_element_wise(*columns, "")
    return memoryview(join_runs(rows, np.array([0, len(rows)]))[0].as_buffer())
