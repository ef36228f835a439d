"""The attribute `lemma_prior`: whether a corpus's unambiguous forms support a reading's lemma."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.shard import Shard
from valdsl.corpus.store.cache import compute_digest
from valdsl.corpus.store.loader import ShardRef
from valdsl.corpus.store.shard_entries import load_entry
from valdsl.util.arrays import Array, BoolArray, IdAssigner, hash_strings

# A lemma's prior is low if another lemma of the form has `_RIVAL_RATIO * count + _RIVAL_MARGIN` unambiguous tokens.
_RIVAL_RATIO = 10
_RIVAL_MARGIN = 3


def load_lemma_counts(shards: Sequence[ShardRef]) -> pa.Table:
    """Return `sum_lemma_counts` for `shards`, which the store keeps with the first. Its metadata has that `key`."""
    key = compute_digest("lemma hash counts", _RIVAL_RATIO, _RIVAL_MARGIN, [shard.digest for shard in shards])
    loaders = [partial(_load_shard_counts, shard) for shard in shards]
    return load_entry(shards[0], key, lambda: sum_lemma_counts(loaders)).replace_schema_metadata({"key": key})


def _load_shard_counts(shard: ShardRef) -> pa.Table:
    return load_entry(shard, "lemma counts", lambda: count_lemmas(shard.load()))


def load_low_priors(shard: ShardRef, lemma_counts: pa.Table) -> BoolArray:
    """Return `find_low_priors` for a result of `load_lemma_counts`, which the store keeps with `shard`."""
    key = ("low priors", lemma_counts.schema.metadata[b"key"])
    table = load_entry(shard, key, lambda: pa.table({"is_low": find_low_priors(shard.load(), lemma_counts)}))
    return table["is_low"].to_numpy()  # type: ignore[no-any-return]


def count_lemmas(shard: Shard) -> pa.Table:
    """Return each lemma's `hash`, whether it shares a form with another, and its `count` of tokens that do not."""
    is_rival = np.zeros(len(shard.bases), bool)
    is_rival[shard.reading_bases[np.repeat(_find_ambiguous_words(shard), np.diff(shard.reading_starts))]] = True
    return pa.table(
        {"hash": hash_strings(shard.bases), "is_rival": is_rival, "count": _count_unambiguous_tokens(shard)}
    )


def sum_lemma_counts(loaders: Sequence[Callable[[], pa.Table]]) -> pa.Table:
    """Return the `hash` and `count` of each rival lemma in the results of `count_lemmas` that `loaders` return."""
    # Two passes, so that memory is bounded by the ambiguous lemmas and not by the corpus's vocabulary.
    rivals = IdAssigner()
    for load_counts in loaders:
        lemmas = load_counts()
        rivals.assign_ids(lemmas["hash"].filter(lemmas["is_rival"]).to_numpy())
    counts = np.zeros(len(rivals.get_hashes()) + 1, np.int64)  # the last is for all other lemmas
    for load_counts in loaders:
        lemmas = load_counts()
        np.add.at(counts, rivals.find_ids(lemmas["hash"].to_numpy()), lemmas["count"].to_numpy())
    return pa.table({"hash": rivals.get_hashes(), "count": counts[:-1]})


def find_low_priors(shard: Shard, lemma_counts: pa.Table | None) -> BoolArray:
    """Return whether each reading's lemma has a low prior. Without `lemma_counts`, `shard` is the whole corpus."""
    if lemma_counts is None:
        base_counts = _count_unambiguous_tokens(shard)
    else:
        indices = pc.index_in(hash_strings(shard.bases), lemma_counts["hash"])
        base_counts = lemma_counts["count"].take(indices).fill_null(0).to_numpy()
    counts = base_counts.take(shard.reading_bases)
    rival_counts = np.repeat(np.maximum.reduceat(counts, shard.reading_starts[:-1]), np.diff(shard.reading_starts))
    return rival_counts >= _RIVAL_RATIO * counts + _RIVAL_MARGIN  # type: ignore[no-any-return]


def _find_ambiguous_words(shard: Shard) -> BoolArray:
    """Return whether each word type has readings of several lemmas."""
    bases, starts = shard.reading_bases, shard.reading_starts[:-1]
    return np.minimum.reduceat(bases, starts) != np.maximum.reduceat(bases, starts)  # type: ignore[no-any-return]


def _count_unambiguous_tokens(shard: Shard) -> Array:
    """Return, for each of `shard.bases`, the number of tokens whose readings all have it."""
    token_counts = np.bincount(shard.words, minlength=len(shard.word_forms)) * ~_find_ambiguous_words(shard)
    first_bases = shard.reading_bases[shard.reading_starts[:-1]]
    return np.bincount(first_bases, token_counts, len(shard.bases)).astype(np.int64)
