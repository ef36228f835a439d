"""Builds a corpus's stored examples: it selects them in a thread of its own, and has the workers write their text."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import numpy as np
import pyarrow as pa

from valdsl.extraction.examples import ExampleSelection, ExampleSelector
from valdsl.extraction.shard_worker import ShardTask, ShardWorker
from valdsl.extraction.vocabularies import IdMaps, translate_ids
from valdsl.util.arrays import Array
from valdsl.util.workers import Workers


class ExampleBuilder:
    def __init__(self, worker: ShardWorker, workers: Workers, document_ranks: Array, stored_digests: Array) -> None:
        """`stored_digests` identify the pairs whose examples need not be built again."""
        self._worker, self._workers, self._stored_digests = worker, workers, stored_digests
        self._selector = ExampleSelector(document_ranks)
        self._executor = ThreadPoolExecutor(1)
        self._shards: list[tuple[ShardTask, IdMaps]] = []
        self._shard_keys: list[int] = []
        self._additions: list[Future[None]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(cancel_futures=True)

    def add_shard(self, task: ShardTask, shard_key: int, id_maps: IdMaps, fillers: pa.Table) -> None:
        self._shards.append((task, {name: ids for name, ids in id_maps.items() if name != "words"}))
        self._shard_keys.append(shard_key)
        self._additions.append(self._executor.submit(self._add_candidates, len(self._shards) - 1))
        self._selector.count_fillers(fillers["hash"].to_numpy())

    def _add_candidates(self, index: int) -> None:
        task, id_maps = self._shards[index]
        tables = self._worker.load_tables((task, ("pairs", "candidates")))[1].tables  # so a waiting shard holds none
        pairs = translate_ids(tables["pairs"], id_maps)
        self._selector.add_candidates(index, task.shard.documents.start, pairs, tables["candidates"])

    def start_selection(self) -> Future[ExampleSelection]:
        """Select the examples among the shards that have been added."""
        return self._executor.submit(self._select_examples)

    def _select_examples(self) -> ExampleSelection:
        for addition in self._additions:
            addition.result()
        selection = self._selector.select_examples(np.array(self._shard_keys, np.uint64), self._stored_digests)
        del self._selector
        return selection

    def iterate_examples(self, selection: Future[ExampleSelection]) -> Iterator[pa.Table]:
        """Yield tables of `EXAMPLE_SCHEMA`. A pair's best example comes before its second."""
        requests = [(*self._shards[index], rows) for index, rows in selection.result().rows.items()]
        second_examples = []
        for first, second in self._workers.map(self._worker.build_examples, requests, threads=True):
            yield first
            second_examples.append(second)
        yield from second_examples
