"""Load whole dictionary entries: schemata and idioms, with their fillers and examples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest

from valdsl.database.connection import translate_errors
from valdsl.database.results_file import ResultsFile
from valdsl.dictionaries.schemata import Entry, Filler, Schema
from valdsl.entries.loader import load_entries
from valdsl.queries.base import NO_LIMIT, call_concurrently, run_query
from valdsl.queries.examples import STORED_EXAMPLE_COUNT, Example, Pair, find_examples, find_lexeme_examples


@dataclass(frozen=True)
class FullSchema(Schema):
    examples: list[Example]


@dataclass(frozen=True)
class FullEntry(Entry):
    schemata: tuple[FullSchema, ...]  # idioms last
    fillers: list[Filler]  # of the labels that the schemata have, each label's most typical first

    def get_fillers(self, label: str, function: str | None = None) -> list[Filler]:
        return [filler for filler in self.fillers if (filler.function, filler.label) == (function, label)]


def load_full_entries(
    file: ResultsFile, run: str, verbs: Sequence[str] | None, filler_limit: int | None, example_count: int
) -> list[FullEntry]:
    """Return the entries of `verbs`, or all of `run`, sorted by lemma. The number of queries is constant."""
    with translate_errors(file.path):
        entries = load_entries(file.connection, run, verbs)
    idiom_examples, fillers, examples = call_concurrently(
        file,
        partial(_load_idiom_examples, run=run, entries=entries, example_count=example_count),
        partial(_load_fillers, run=run, verbs=verbs, limit=filler_limit),
        partial(_load_frame_examples, run=run, verbs=verbs, entries=entries, example_count=example_count),
    )
    examples.update(idiom_examples)
    return [
        FullEntry(
            entry.verb,
            entry.count,
            entry.aspects,
            tuple(FullSchema(**vars(schema), examples=examples[entry.verb, schema.index]) for schema in entry.schemata),
            fillers[entry.verb],
        )
        for entry in entries
    ]


def _load_fillers(
    file: ResultsFile, run: str, verbs: Sequence[str] | None, limit: int | None
) -> defaultdict[str, list[Filler]]:
    fillers: defaultdict[str, list[Filler]] = defaultdict(list)
    if limit != 0:
        for row in run_query(
            file, "fillers", run=run, verbs=verbs, limit=limit or NO_LIMIT, min_count=0, in_schemata=True
        ):
            fillers[row["verb"]] += (Filler(row["function"], row["label"], *filler) for filler in row["fillers"])
    return fillers


def _load_frame_examples(
    file: ResultsFile, run: str, verbs: Sequence[str] | None, entries: Sequence[Entry], example_count: int
) -> defaultdict[tuple[str, int], list[Example]]:
    """Return the examples of each schema's frames, keyed by verb and schema index."""
    examples: defaultdict[tuple[str, int], list[Example]] = defaultdict(list)
    if example_count <= 0:
        return examples
    rows = run_query(file, "example_frames", run=run, verbs=verbs)
    ranks = {(row["verb"], row["frame"]): rank for rank, row in enumerate(rows)}
    pairs_by_schema = {
        (entry.verb, schema.index): sorted(
            ((entry.verb, frame) for frame in schema.frames), key=lambda pair: ranks.get(pair, len(ranks))
        )
        for entry in entries
        for schema in entry.schemata
        if not schema.idiom
    }
    limits = dict.fromkeys(chain.from_iterable(pairs_by_schema.values()), example_count)
    # In bulk, a schema makes do with its frames' stored examples unless more are requested than a frame stores.
    read_corpus = verbs is not None or example_count > STORED_EXAMPLE_COUNT
    examples_by_pair = find_examples(file, run, limits, read_corpus=read_corpus)
    for key, pairs in pairs_by_schema.items():
        examples[key] = _interleave_examples(pairs, examples_by_pair)[:example_count]
    return examples


def _load_idiom_examples(
    file: ResultsFile, run: str, entries: Sequence[Entry], example_count: int
) -> dict[tuple[str, int], list[Example]]:
    idioms = {
        (entry.verb, schema.index): (entry.verb, list_lexemes(schema))
        for entry in entries
        for schema in entry.schemata
        if schema.idiom and example_count > 0
    }
    examples_by_idiom = find_lexeme_examples(file, run, dict.fromkeys(idioms.values(), example_count))
    return {key: examples_by_idiom[lexemes] for key, lexemes in idioms.items()}


def list_lexemes(schema: Schema) -> tuple[tuple[str, str], ...]:
    """Return the label and lemma of each fixed position other than the subject."""
    alternatives = (position.alternatives[0] for position in schema.positions if position.function is None)
    return tuple((alternative.label, alternative.lexeme) for alternative in alternatives if alternative.lexeme)


def _interleave_examples(pairs: Sequence[Pair], examples_by_pair: Mapping[Pair, list[Example]]) -> list[Example]:
    """Take an example of each of `pairs` in turn, without duplicates."""
    rounds = zip_longest(*(examples_by_pair[pair] for pair in pairs))
    return list(dict.fromkeys(filter(None, chain.from_iterable(rounds))))
