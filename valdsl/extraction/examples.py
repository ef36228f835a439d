"""Selects the stored examples, so that the results file shows evidence without the corpus.

Each shard offers the best-scored candidates of each verb and frame. The best of those are the best of the corpus,
whatever its order and shard boundaries. Among them, the final choice prefers typical fillers and distinct documents.
"""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.extraction.batches import PAIR_SCHEMA
from valdsl.extraction.example_scores import HASH_BITS
from valdsl.util.arrays import Array, IdAssigner, mix_bits

FILLERS_PER_CANDIDATE = 2
_CANDIDATES_PER_PAIR = 8
_SAME_DOCUMENT_PENALTY = 12
_TYPICALITY_WEIGHT = 1.5
_WORST_SCORE = 2**32 - 1
_MIN_MERGE_ROWS = 500_000
_COUNTER_MASK = 2**23 - 1  # fillers are counted by their hashes, so that memory is constant

# The columns of a candidate. A filler is two hashes: of its verb, label and head, and of its head; or zeros.
_PAIR, _SCORE, _DOCUMENT, _SHARD, _ROW, _FILLERS = range(6)


def find_best_candidates(pairs: Array, scores: Array, document_ranks: Array) -> Array:
    """Return the indices of the best candidates of each pair, ordered by pair and score.

    Candidates with equal scores have the same text. Only the first in the lowest-ranked document is kept.
    """
    if not len(pairs):
        return np.zeros(0, np.int64)
    keys = pairs.astype(np.int64) << 32 | scores
    order = np.argsort(keys)
    keys = keys.take(order)
    is_first = np.append(True, keys[1:] != keys[:-1])
    if len(repeats := np.flatnonzero(~is_first)):
        runs = repeats - np.arange(len(repeats)) - 1  # the index of each one's key among the distinct keys
        keys, repeats, order = keys[is_first], order[repeats], order[is_first]
        order[runs] = document_ranks[order[runs]].astype(np.int64) << 32 | order[runs]
        np.minimum.at(order, runs, document_ranks[repeats].astype(np.int64) << 32 | repeats)
        order[runs] &= 0xFFFFFFFF
    keys >>= 32
    is_best = np.ones(len(keys), bool)
    is_best[_CANDIDATES_PER_PAIR:] = keys[_CANDIDATES_PER_PAIR:] != keys[:-_CANDIDATES_PER_PAIR]
    return order[is_best]


@dataclass(frozen=True)
class ExampleSelection:
    digests: Array = field(default_factory=lambda: np.zeros(0, np.uint64))  # a hash of each pair and its examples
    retained_pairs: pa.Table = field(default_factory=PAIR_SCHEMA.empty_table)  # those whose examples are stored
    # For each shard, its candidates that are the other pairs' first examples, and those that are their second.
    rows: dict[int, tuple[Array, Array]] = field(default_factory=dict)


class ExampleSelector:
    """Merges the shards' candidates. Its memory grows with the number of verb-frame pairs, not with that of cues."""

    def __init__(self, document_ranks: Array) -> None:
        self._document_ranks = document_ranks
        self._pair_ids = IdAssigner()
        self._pairs = [PAIR_SCHEMA.empty_table()]  # by id
        self._filler_counts = np.zeros(_COUNTER_MASK + 1, np.int32)
        self._chunks = [np.zeros((0, _FILLERS + 2 * FILLERS_PER_CANDIDATE), np.uint32)]  # the first is sorted
        # For each pair, the worst score that can still be among its best. The last is for pairs that are new.
        self._max_scores = np.array([_WORST_SCORE], np.uint32)

    def count_fillers(self, fillers: Array) -> None:
        np.add.at(self._filler_counts, fillers.view(np.uint32) & _COUNTER_MASK, np.int32(1))

    def add_candidates(self, shard_index: int, first_document: int, pairs: pa.Table, candidates: pa.Table) -> None:
        """Add a shard's `candidates` for its `pairs`, which have corpus-wide ids."""
        verbs, negated, frames = (pairs[name].to_numpy().astype(np.uint64) for name in ("verb", "negated", "frame"))
        pair_ids, new_rows = self._pair_ids.assign_ids(mix_bits(verbs << 33 | negated << 32 | frames))
        self._pairs.append(pairs.take(new_rows))
        local_pairs, scores = candidates["pair"].to_numpy(), candidates["score"].to_numpy()
        rows = np.flatnonzero(scores <= self._max_scores.take(pair_ids, mode="clip").take(local_pairs))
        chunk = np.empty((len(rows), self._chunks[0].shape[1]), np.uint32)
        chunk[:, _PAIR], chunk[:, _SCORE] = pair_ids.take(local_pairs.take(rows)), scores.take(rows)
        chunk[:, _DOCUMENT] = candidates["document"].to_numpy().take(rows).astype(np.int32) + first_document
        chunk[:, _SHARD], chunk[:, _ROW] = shard_index, rows
        for slot in range(FILLERS_PER_CANDIDATE):
            hashes = candidates[f"filler{slot}"].to_numpy().take(rows).view(np.uint32).reshape(-1, 2)
            chunk[:, _FILLERS + 2 * slot : _FILLERS + 2 * slot + 2] = hashes
        self._chunks.append(chunk)
        if sum(map(len, self._chunks[1:])) > max(len(self._chunks[0]), _MIN_MERGE_ROWS):
            self._merge_chunks()
            self._update_max_scores()

    def select_examples(self, shard_keys: Array, stored_digests: Array) -> ExampleSelection:
        """Select two examples for each pair. `stored_digests` are the `digests` of an earlier selection."""
        self._merge_chunks()
        [candidates] = self._chunks
        if not len(candidates):
            return ExampleSelection()
        first, second = self._choose_candidates(candidates)
        digests = self._pair_ids.get_hashes()
        for indices in (first, second):
            shards, rows = (candidates[:, column][indices] for column in (_SHARD, _ROW))
            digests = mix_bits(digests + shard_keys.take(shards) + rows)
        is_new = ~pc.is_in(digests, pa.array(stored_digests)).to_numpy(zero_copy_only=False)
        first_rows, second_rows = (
            _split_by_shard(candidates, indices, len(shard_keys))
            for indices in (first[is_new], second[is_new & (second != first)])
        )
        rows_by_shard = enumerate(zip(first_rows, second_rows, strict=True))
        retained_pairs = pa.concat_tables(self._pairs).filter(~is_new)
        return ExampleSelection(
            digests, retained_pairs, {index: rows for index, rows in rows_by_shard if any(map(len, rows))}
        )

    def _choose_candidates(self, candidates: Array) -> tuple[Array, Array]:
        """Return the indices of each pair's first and second example, which are equal if it has only one."""
        pairs, documents = (np.ascontiguousarray(candidates[:, column]) for column in (_PAIR, _DOCUMENT))
        penalties = (candidates[:, _SCORE] >> HASH_BITS) - self._compute_typicality(candidates)
        starts = _find_run_starts(pairs)
        sizes = np.diff(starts, append=len(pairs))
        first = _find_minima(penalties, starts, sizes)
        penalties += np.float32(_SAME_DOCUMENT_PENALTY) * (documents == np.repeat(documents[first], sizes))
        penalties[first] = np.inf
        return first, _find_minima(penalties, starts, sizes)

    def _merge_chunks(self) -> None:
        candidates = np.concatenate(self._chunks)
        self._chunks.clear()
        ranks = self._document_ranks[candidates[:, _DOCUMENT]]
        self._chunks.append(
            candidates.take(find_best_candidates(candidates[:, _PAIR], candidates[:, _SCORE], ranks), axis=0)
        )

    def _update_max_scores(self) -> None:
        pairs, scores = (np.ascontiguousarray(self._chunks[0][:, column]) for column in (_PAIR, _SCORE))
        candidate_counts = np.append(np.bincount(pairs), 0)
        self._max_scores = np.zeros(len(candidate_counts), np.uint32)
        np.maximum.at(self._max_scores, pairs, scores)
        self._max_scores[candidate_counts < _CANDIDATES_PER_PAIR] = _WORST_SCORE

    def _compute_typicality(self, candidates: Array) -> Array:
        """Return a bonus that grows with a filler's count with its verb, and falls with its count overall."""
        bonuses = np.zeros(len(candidates), np.float32)
        for column in range(_FILLERS, candidates.shape[1], 2):
            rows = np.flatnonzero(candidates[:, column])
            joint_counts, head_counts = (
                self._filler_counts[candidates[:, index][rows] & _COUNTER_MASK].astype(np.float32)
                for index in (column, column + 1)
            )
            bonuses[rows] += _TYPICALITY_WEIGHT * np.log2(1 + 8 * (joint_counts - 1) / np.sqrt(head_counts))
        return bonuses


def _find_run_starts(sorted_keys: Array) -> Array:
    return np.flatnonzero(np.concatenate([[True], sorted_keys[1:] != sorted_keys[:-1]]))


def _find_minima(values: Array, starts: Array, sizes: Array) -> Array:
    """Return the index of the first minimum in each run of `values`."""
    indices = np.flatnonzero(values == np.repeat(np.minimum.reduceat(values, starts), sizes))
    return indices[np.searchsorted(indices, starts)]


def _split_by_shard(candidates: Array, indices: Array, shard_count: int) -> list[Array]:
    """Return, for each shard, the rows there of those of `candidates[indices]` that are its own."""
    keys = np.sort(candidates[:, _SHARD][indices].astype(np.int64) << 32 | candidates[:, _ROW][indices])
    return np.split(keys & 0xFFFFFFFF, np.searchsorted(keys, np.arange(1, shard_count) << 32))
