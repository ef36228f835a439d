"""What a worker does with a shard: match it into tables with local ids, and later build its examples."""

import hashlib
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl import matcher
from valdsl.corpus.shard import Shard
from valdsl.corpus.store.cache import compute_digest
from valdsl.corpus.store.loader import ShardRef
from valdsl.corpus.store.shard_entries import load_entry
from valdsl.extraction.batches import EXAMPLE_SCHEMA
from valdsl.extraction.cues import ShardCues, extract_cues
from valdsl.extraction.example_scores import score_sentences
from valdsl.extraction.excerpts import PHRASE_TYPE, mark_phrases
from valdsl.extraction.shard_cache import read_shard_tables, write_shard_tables
from valdsl.extraction.shard_tables import ShardTables, build_shard_tables
from valdsl.extraction.vocabularies import IdMaps, translate_ids
from valdsl.matcher.caches import MatcherCache
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.engine import run_matcher
from valdsl.matcher.lemma_priors import load_low_priors
from valdsl.util.arrays import Array, BoolArray, compute_offsets, expand_runs


@cache
def compute_code_key() -> str:
    digest = hashlib.sha256()
    for package_file in (matcher.__file__, __file__):
        for source in sorted(Path(package_file).parent.rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()


class ShardTask(NamedTuple):
    shard: ShardRef
    document_ranks: Array  # the order of its documents' names, which decides between identical examples
    entry_key: str = ""  # in the cache, once it is known


@dataclass(frozen=True)
class ShardWorker:
    """The functions that run on the workers."""

    compiled: CompiledGrammar
    grammar_key: str
    native: bool
    idle_caches: deque[MatcherCache] = field(default_factory=deque)  # each is used by one thread at a time

    def load_tables(self, request: tuple[ShardTask, Collection[str]]) -> tuple[str, ShardTables]:
        """Return the key of the shard's cache entry, and its requested tables. A shard with no entry is matched."""
        task, table_names = request
        shard_ref, lemma_counts = task.shard, self.compiled.lemma_counts
        # This run has written or verified an entry whose key it knows.
        if task.entry_key and (shard_tables := read_shard_tables(shard_ref, task.entry_key, table_names, False)):
            return task.entry_key, shard_tables
        low_priors = None if lemma_counts is None else load_low_priors(shard_ref, lemma_counts)
        key = compute_digest(self.grammar_key, task.document_ranks.tolist(), _hash_priors(low_priors))
        if shard_tables := read_shard_tables(shard_ref, key, table_names):
            return key, shard_tables
        shard = _load_local_shard(shard_ref)
        shard_cues = self._match_shard(shard_ref, shard, low_priors)
        scores = load_entry(shard_ref, ("sentence scores", compute_code_key()), lambda: score_sentences(shard))
        shard_tables = build_shard_tables(self.compiled.grammar, shard, shard_cues, task.document_ranks, scores)
        write_shard_tables(shard_ref, key, shard_tables)
        tables = {name: table for name, table in shard_tables.tables.items() if name in table_names}
        return key, shard_tables._replace(tables=tables)

    def _match_shard(self, shard_ref: ShardRef, shard: Shard, low_priors: BoolArray | None) -> ShardCues:
        def load_table(key: str, compute_table: Callable[[], pa.Table]) -> pa.Table:
            return load_entry(shard_ref, (key, _hash_priors(low_priors), compute_code_key()), compute_table)

        try:
            cache = self.idle_caches.pop()
        except IndexError:
            cache = MatcherCache(self.compiled)
        result = run_matcher(
            self.compiled, shard, native=self.native, low_priors=low_priors, load_table=load_table, cache=cache
        )
        self.idle_caches.append(cache)
        return extract_cues(result)

    def build_examples(self, request: tuple[ShardTask, IdMaps, tuple[Array, Array]]) -> list[pa.Table]:
        """Return a table of examples for each of the request's two arrays of candidate rows."""
        task, id_maps, (first_rows, second_rows) = request
        tables = self.load_tables((task, ("pairs", "candidates", "phrases")))[1].tables
        rows = np.concatenate([first_rows, second_rows])
        examples = _build_example_table(_load_local_shard(task.shard), tables, rows, id_maps)
        # `take` copies, so that the second examples, which are held longer, do not retain the first.
        return [examples.slice(0, len(first_rows)), examples.take(np.arange(len(first_rows), len(rows)))]


def _load_local_shard(shard_ref: ShardRef) -> Shard:
    """Return the shard with its documents numbered from 0."""
    shard = shard_ref.load()
    return replace(shard, sentence_documents=shard.sentence_documents - shard_ref.documents.start)


def _hash_priors(low_priors: BoolArray | None) -> str:
    return "" if low_priors is None else hashlib.sha256(np.packbits(low_priors).tobytes()).hexdigest()


def _build_example_table(shard: Shard, tables: dict[str, pa.Table], rows: Array, id_maps: IdMaps) -> pa.Table:
    names = ["pair", "sentence_index", "token", "phrase_count"]
    pair_indices, sentences, tokens, dependent_counts = (tables["candidates"][name].to_numpy()[rows] for name in names)
    pairs = translate_ids(tables["pairs"].take(pair_indices), id_maps)
    owners, offsets = expand_runs(dependent_counts + 1)  # the verb is the first phrase
    first_phrases = compute_offsets(tables["candidates"]["phrase_count"].to_numpy())[rows]
    phrase_rows = pa.array(first_phrases[owners] + offsets - 1, mask=offsets == 0)
    labels, first, last = translate_ids(tables["phrases"].take(phrase_rows), id_maps).combine_chunks().columns
    verb_tokens = pa.array(tokens[owners])
    fields = [labels.chunk(0), pc.coalesce(first.chunk(0), verb_tokens), pc.coalesce(last.chunk(0), verb_tokens)]
    phrases = pa.ListArray.from_arrays(
        compute_offsets(dependent_counts + 1), pa.StructArray.from_arrays(fields, fields=list(PHRASE_TYPE))
    )
    locations = [id_maps["documents"][shard.sentence_documents[sentences]], shard.sentence_numbers[sentences], tokens]
    return pa.table([*locations, *pairs.columns, *mark_phrases(shard, sentences, phrases)], schema=EXAMPLE_SCHEMA)
