"""Match a corpus into a results file, with extraction and insertion running concurrently."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from valdsl.api.inputs import Reporter
from valdsl.corpus.store.loader import Corpus
from valdsl.database.base_sets import delete_outdated_examples, load_base_set, store_set_digests
from valdsl.database.documents import store_documents
from valdsl.database.observation_sets import add_examples, add_observation_set
from valdsl.database.results_file import ResultsFile
from valdsl.database.runs import RunInfo
from valdsl.dsl.grammar import Grammar
from valdsl.extraction.observations import Extractor
from valdsl.util.read_ahead import read_ahead
from valdsl.util.workers import Workers

_PENDING_SHARDS = 16


@contextmanager
def store_observations(
    file: ResultsFile, info: RunInfo, grammar: Grammar, corpus: Corpus, workers: Workers, reporter: Reporter
) -> Iterator[None]:
    """Match `corpus`, unless `file` has its set. Examples are built during the block, which leaves cores idle."""
    connection, key = file.connection, info.observations_key
    if file.has_observations(key):
        yield
        return
    extractor = Extractor(grammar, corpus, workers, partial(reporter.progress, "matching"))
    if base := load_base_set(connection, info.name, extractor.grammar_key, corpus.shards):
        extractor.set_base(base)
    with extractor.create_example_builder() as builder:
        with read_ahead(extractor.iterate_batches(builder), _PENDING_SHARDS) as batches:
            set_id = add_observation_set(connection, key, corpus.documents, batches, extractor.summary, extractor.base)
        selection = builder.start_selection()
        with read_ahead(builder.iterate_examples(selection), _PENDING_SHARDS) as examples:
            store_documents(connection, set_id, corpus)
            yield
            if extractor.base.set_id is not None:
                delete_outdated_examples(connection, set_id, selection.result().retained_pairs)
            add_examples(connection, set_id, examples)
    store_set_digests(connection, set_id, extractor.grammar_key, corpus.shards, selection.result().digests)
