"""Extracts a corpus's observations. Workers match shards into tables with local ids, and the driver merges those."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.store.cache import compute_digest
from valdsl.corpus.store.loader import Corpus
from valdsl.corpus.store.shard_entries import evict_entries
from valdsl.dsl.grammar import Grammar
from valdsl.extraction.base_set import BaseSet
from valdsl.extraction.batches import MatchSummary, ObservationBatch
from valdsl.extraction.coverage import Coverage
from valdsl.extraction.example_builder import ExampleBuilder
from valdsl.extraction.shard_tables import ShardTables
from valdsl.extraction.shard_worker import ShardTask, ShardWorker, compute_code_key
from valdsl.extraction.vocabularies import VOCABULARIES, IdMaps, Vocabulary, translate_ids
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.engine import should_run_natively
from valdsl.matcher.vm.tables import OVERSIZED_CLAUSE, OVERSIZED_TREE
from valdsl.util.arrays import Array
from valdsl.util.errors import DataError
from valdsl.util.workers import Workers

_MAX_SKIPPED_WITHOUT_CUES = 50


def compute_observations_key(grammar: Grammar, corpus: Corpus) -> str:
    """Return a hash of all that determines the observations: the grammar, the corpus and the matching code."""
    return compute_digest(_compute_grammar_key(grammar), corpus.fingerprint)


def _compute_grammar_key(grammar: Grammar) -> str:
    return hashlib.sha256((repr(grammar) + compute_code_key()).encode()).hexdigest()


class Extractor:
    """Yields the batches of `corpus`, without the rows that `base` already has."""

    def __init__(
        self, grammar: Grammar, corpus: Corpus, workers: Workers, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.summary, self.base = MatchSummary(), BaseSet()
        self._corpus, self._workers, self._progress = corpus, workers, progress
        compiled = CompiledGrammar(grammar, corpus.shards)
        is_native = should_run_natively(compiled, corpus.token_count)
        self.grammar_key = _compute_grammar_key(grammar)
        self._worker = ShardWorker(compiled, self.grammar_key, is_native)
        ranks = pc.rank(pa.array(corpus.documents, pa.string()), tiebreaker="first").to_numpy().astype(np.int32)
        self._tasks = [ShardTask(shard, np.argsort(np.argsort(ranks[shard.documents]))) for shard in corpus.shards]
        self._document_ranks = ranks
        self._shard_keys: dict[int, int] = {}  # by index

    def create_example_builder(self) -> ExampleBuilder:
        return ExampleBuilder(self._worker, self._workers, self._document_ranks, self.base.example_digests)

    def set_base(self, base: BaseSet) -> None:
        """Match the changed shards, and set `self.base` to `base` with only the unchanged ones, if that is possible."""
        labels: set[str | None] = set()
        for _, shard_tables in self._load_shards([("labels",)] * len(self._tasks), base):
            labels.update(shard_tables.tables["labels"]["text"].to_pylist() if shard_tables.tables else ())
        if labels.issuperset(base.texts["labels"].to_pylist()):  # the stored list of labels can have no gap
            self.base = replace(base, shard_keys=base.shard_keys.intersection(self._shard_keys.values()))

    def _load_shards(
        self, table_names: Iterable[Collection[str]], base: BaseSet
    ) -> Iterator[tuple[IdMaps, ShardTables]]:
        """Yield each shard's document ids and its `table_names`, and record its keys."""
        document_ids, token_count = base.assign_document_ids(self._corpus.documents), 0
        requests = list(zip(self._tasks, table_names, strict=True))
        is_remote = bool(self._workers.scheduler)  # then the tables are read from the store, and not sent
        worker_requests = [(task, ()) for task in self._tasks] if is_remote else requests
        results = self._workers.map(self._worker.load_tables, worker_requests, threads=True)
        for index, (entry_key, shard_tables) in enumerate(results):
            task = self._tasks[index] = self._tasks[index]._replace(entry_key=entry_key)
            if is_remote:
                shard_tables = self._worker.load_tables((task, requests[index][1]))[1]
            ids = document_ids[task.shard.documents]
            self._shard_keys[index] = int(compute_digest(entry_key, task.shard.digest, ids.tolist())[:15], 16)
            yield {"documents": ids}, shard_tables
            token_count += task.shard.token_count
            if self._progress:
                self._progress(token_count, self._corpus.token_count)

    def iterate_batches(self, examples: ExampleBuilder | None = None) -> Iterator[ObservationBatch]:
        """Yield a batch for each shard, in corpus order, and add it to `examples`. Then `summary` is complete."""
        compiled, corpus, summary = self._worker.compiled, self._corpus, self.summary
        vocabularies = {name: Vocabulary(self.base.texts.get(name)) for name in VOCABULARIES}
        hits = np.zeros(len(compiled.grammar.rules) + len(compiled.grammar.cue.lines), np.int64)
        skipped, coverage = np.zeros(len(compiled.skip_reasons), np.int64), Coverage()
        table_names = [
            (*VOCABULARIES, "ranges", "fillers")
            + (() if self._shard_keys.get(index) in self.base.shard_keys else ("cues", "arguments", "counts"))
            for index in range(len(self._tasks))
        ]
        for index, (id_maps, shard_tables) in enumerate(self._load_shards(table_names, self.base)):
            shard_hits, shard_skipped, shard_coverage = shard_tables.parse_totals()
            coverage.merge_from(_shift_documents(shard_coverage, corpus.shards[index].documents.start))
            hits += np.array(shard_hits, np.int64)
            skipped += shard_skipped
            if tables := shard_tables.tables:
                id_maps |= {name: vocabulary.assign_ids(tables.pop(name)) for name, vocabulary in vocabularies.items()}
                shard_key, fillers = self._shard_keys[index], tables.pop("fillers")
                if examples:
                    examples.add_shard(self._tasks[index], shard_key, id_maps, fillers)
                keys = pa.repeat(shard_key, len(tables["ranges"]))
                tables["ranges"] = tables["ranges"].add_column(0, "shard_key", keys)
                rows = {name: translate_ids(table, id_maps) for name, table in tables.items()}
                yield ObservationBatch(**rows, has_idle_core=index == len(self._tasks) - 2)

        self._worker.idle_caches.clear()
        summary.warnings = coverage.check_corpus(compiled.grammar, corpus.documents)
        summary.texts = {name: vocabulary.get_texts() for name, vocabulary in vocabularies.items()}
        summary.hits = hits.tolist()
        _record_skips(compiled, summary, skipped)
        for shard in corpus.shards[:1]:
            evict_entries(shard.request.cache, (shard.name for shard in corpus.shards))


def _record_skips(compiled: CompiledGrammar, summary: MatchSummary, skipped: Array) -> None:
    """Set `summary.skipped`, and raise DataError if skips explain why there is no cue."""
    reasons: Counter[str] = Counter()
    skip_reasons = [*compiled.skip_reasons, *(rule.skip_reason for rule in compiled.grammar.rules)]
    for reason, count in zip(skip_reasons, [*skipped.tolist(), *summary.hits], strict=False):
        if reason and count:
            reasons[reason] += count
    summary.skipped = dict(reasons)
    is_oversized = skipped[[OVERSIZED_CLAUSE, OVERSIZED_TREE]].any()
    has_cues = summary.texts["verbs"].null_count < len(summary.texts["verbs"])
    if not has_cues and (is_oversized or reasons.total() > _MAX_SKIPPED_WITHOUT_CUES):
        [(reason, count)] = reasons.most_common(1)
        raise DataError(f"the rules give no cue at all in this corpus; they skip {count:,} {reason}")


def _shift_documents(coverage: Coverage, offset: int) -> Coverage:
    return replace(
        coverage,
        stray_tags={tag: (document + offset, *rest) for tag, (document, *rest) in coverage.stray_tags.items()},
        error_examples={
            index: (text, document + offset, sentence, token)
            for index, (text, document, sentence, token) in coverage.error_examples.items()
        },
    )
