"""Load example sentences and list a verb's uses, segmented into the verb, its dependents and the remaining text."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

from valdsl.database.results_file import ResultsFile
from valdsl.dictionaries.decisions import parse_example
from valdsl.dsl.syntax import parse_frame
from valdsl.entries.example_ranking import Candidate, rank_examples
from valdsl.queries.base import NO_LIMIT, Row, run_query

Pair = tuple[str, str]  # verb, frame
Lexemes = tuple[str, tuple[tuple[str, str], ...]]  # verb, and the label and head lemma of each fixed dependent
_Range = tuple[int, int, str | None]  # start, stop and label; the verb has no label

STORED_EXAMPLE_COUNT = 2  # examples of each pair
_SAMPLE_FACTOR, _SAMPLE_MARGIN = 3, 20  # N examples are chosen from `factor * N + margin` uses


class TextSegment(NamedTuple):
    text: str
    label: str | None = None  # a dependent's
    is_verb: bool = False


TextSegments = tuple[TextSegment, ...]


@dataclass(frozen=True)
class Example:
    frame: str  # as observed here; it may have more labels than the frame that the example stands for
    place: str  # empty for a sentence that only the decisions file has
    segments: TextSegments
    negated: bool = False

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments)

    @property
    def shared(self) -> bool:
        """Whether it is marked for another of the frames between which its cue was shared out."""
        return any(segment.label and segment.label not in parse_frame(self.frame) for segment in self.segments)


@dataclass(frozen=True)
class UsePage:
    total: int  # the uses on all pages
    uses: list[Example]
    has_corpus: bool  # if false, the corpus has left the store, and only the stored examples are listed and counted


def find_examples(
    file: ResultsFile, run: str, limits: Mapping[Pair, int], *, read_corpus: bool = True
) -> defaultdict[Pair, list[Example]]:
    """Return up to `limits[pair]` examples per pair. A frame never observed alone gets those of its superframes.

    The user's accepted examples come first, then the stored ones and, with `read_corpus`, others from the corpus store.
    """
    limits = {pair: limit for pair, limit in limits.items() if limit > 0}
    examples: defaultdict[Pair, list[Example]] = defaultdict(list)
    if not limits:
        return examples
    accepted, rejected = _load_example_decisions(file, run)
    requests = [
        {"verb": verb, "frame": frame, "max_count": limit + len(rejected[verb, frame])}
        for (verb, frame), limit in limits.items()
    ]
    unstored: dict[Pair, bool] = {}  # the pairs with more uses than stored examples, and whether those are superframes
    for row in run_query(file, "examples", run=run, requests=json.dumps(requests)):
        pair = row["verb"], row["frame"]
        examples[pair].append(_build_example(row, row["verb"]))
        if row["has_unstored_uses"]:
            unstored[pair] = row["frame"] != row["observed_frame"]

    def apply_decisions(pair: Pair) -> list[Example]:
        if not accepted[pair] and not rejected[pair]:
            return examples[pair][: limits[pair]]
        observed = {_normalize_text(example): example.place for example in reversed(examples[pair])}
        chosen = [Example(pair[1], observed.get(_normalize_text(item), ""), item.segments) for item in accepted[pair]]
        excluded = rejected[pair] | set(map(_normalize_text, chosen))
        return [*chosen, *(item for item in examples[pair] if _normalize_text(item) not in excluded)][: limits[pair]]

    # A pair with fewer than `STORED_EXAMPLE_COUNT` stored examples has only repetitions of them.
    pairs = [pair for pair in unstored if limits[pair] + len(rejected[pair]) > STORED_EXAMPLE_COUNT and read_corpus]
    if pairs := [pair for pair in pairs if len(apply_decisions(pair)) < limits[pair]]:
        use_requests = [
            _create_request(verb, limits[verb, frame] + len(rejected[verb, frame]), [frame], unstored[verb, frame])
            for verb, frame in pairs
        ]
        for pair, sample in zip(pairs, _sample_uses(file, run, use_requests), strict=True):
            examples[pair] = list(_sort_repeated_texts_last([*examples[pair], *sample]))
    return defaultdict(list, {pair: apply_decisions(pair) for pair in limits})


def find_lexeme_examples(file: ResultsFile, run: str, limits: Mapping[Lexemes, int]) -> dict[Lexemes, list[Example]]:
    """Return up to `limits[key]` affirmative uses of a verb with all the dependents of `key`, as in an idiom.

    An idiom's stored examples come first, and the corpus store is read only for more than are stored.
    """
    if not any(limits.values()):
        return {key: [] for key in limits}
    stored = defaultdict(list)
    for row in run_query(file, "idiom_examples", run=run, verbs=json.dumps([verb for verb, _ in limits])):
        stored[row["verb"], frozenset(map(tuple, row["lexemes"]))].append(_build_example(row, row["verb"]))
    examples: dict[Lexemes, Iterable[Example]] = {key: stored[key[0], frozenset(key[1])] for key in limits}
    if keys := [key for key, limit in limits.items() if limit > (STORED_EXAMPLE_COUNT if examples[key] else 0)]:
        requests = [_create_request(verb, limits[verb, lexemes], dependents=lexemes) for verb, lexemes in keys]
        for key, sample in zip(keys, _sample_uses(file, run, requests), strict=True):
            examples[key] = chain(examples[key], sample)
    return {key: list(islice(_sort_repeated_texts_last(examples[key]), limit)) for key, limit in limits.items()}


def list_uses(
    file: ResultsFile,
    run: str,
    verb: str,
    *,
    frames: Collection[str] = (),
    within: bool = False,
    label: str | None = None,
    filler: str | None = None,
    documents: Collection[str] | None = None,
    negated: bool | None = False,
    offset: int = 0,
    limit: int | None = 50,
) -> UsePage:
    """Return a page of the uses of `verb`, in corpus order.

    A use has one of `frames`, if any are given, or with `within` a frame that contains one. It has a dependent with
    `label` and the head lemma `filler`, and is in one of `documents`. `negated=None` selects both polarities.
    """
    if label is not None and filler is None and not frames:  # also works if the run has recorded no arguments
        frames, within, label = [label], True, None
    dependents = [] if label is None and filler is None else [(label, filler)]
    request = _create_request(verb, NO_LIMIT if limit is None else limit, frames, within, dependents)
    document_list = None if documents is None else json.dumps(list(documents))
    rows, has_corpus = _load_uses(file, run, [request], negated=negated, offset=offset, documents=document_list)
    uses = [_build_example(row, verb) for row in rows if row["text"] is not None]
    return UsePage(rows[0]["total"] if rows else 0, uses, has_corpus)


def _create_request(
    verb: str,
    max_count: int,
    frames: Collection[str] = (),
    within: bool = False,
    dependents: Iterable[tuple[str | None, str | None]] = (),
) -> Row:
    """Return a request for uses.sql."""
    conditions = [{"label": label, "lemma": lemma} for label, lemma in dict.fromkeys(dependents)]
    return {"verb": verb, "max_count": max_count, "frames": list(frames), "within": within, "dependents": conditions}


def _load_uses(file: ResultsFile, run: str, requests: list[Row], **options: object) -> tuple[list[Row], bool]:
    """Return the rows of uses.sql with their texts, and whether the corpus store has the run's corpus."""
    from valdsl.queries.stored_text import fill_texts, is_corpus_stored  # imports Arrow, which is slow to load

    [(set_id, fingerprint)] = file.fetch_rows("select set_id, corpus_fingerprint from stored_runs where run = ?", run)
    has_corpus = is_corpus_stored(fingerprint)
    options = {"negated": False, "offset": 0, "documents": None, "is_sample": False} | options
    rows = run_query(file, "uses", set_id=set_id, requests=json.dumps(requests), stored_only=not has_corpus, **options)
    if rows_without_text := [row for row in rows if row["text"] is None and row["token"] is not None]:
        fill_texts(rows_without_text, [fingerprint])
    return rows, has_corpus


def _sample_uses(file: ResultsFile, run: str, requests: list[Row]) -> list[Iterable[Example]]:
    """Return at least `max_count` uses for each request, if it has that many, the best examples first."""
    sample_requests = [
        request | {"max_count": min(_SAMPLE_FACTOR * request["max_count"] + _SAMPLE_MARGIN, NO_LIMIT)}
        for request in requests
    ]
    rows = [row for row in _load_uses(file, run, sample_requests, is_sample=True)[0] if row["text"] is not None]
    samples: list[list[Row]] = [[] for _ in requests]
    for row in rows:
        samples[row["request"]].append(row)
    # Lazily, since most of a sample is never used.
    return [
        map(_build_example, _sort_uses(sample), repeat(request["verb"]))
        for sample, request in zip(samples, requests, strict=True)
    ]


def _sort_uses(rows: Sequence[Row]) -> list[Row]:
    """Return `rows` by the length of their frames, then the unshared cues first, and then as `rank_examples` does."""
    ranking = rank_examples(Candidate(row["text"], row["document_index"], 0) for row in rows)
    return sorted(
        (rows[index] for index in ranking), key=lambda row: (len(parse_frame(row["observed_frame"])), row["weight"] < 1)
    )


def _sort_repeated_texts_last(examples: Iterable[Example]) -> Iterator[Example]:
    """Yield the first example at each place, with those whose text has occurred already moved to the end."""
    places, texts, repeated = set(), set(), []
    for example in examples:
        if example.place in places:
            continue
        places.add(example.place)
        if example.text in texts:
            repeated.append(example)
        else:
            texts.add(example.text)
            yield example
    yield from repeated


def _load_example_decisions(
    file: ResultsFile, run: str
) -> tuple[defaultdict[Pair, list[Example]], defaultdict[Pair, set[str]]]:
    """Return the accepted examples, and the normalized texts of the rejected ones."""
    accepted: defaultdict[Pair, list[Example]] = defaultdict(list)
    rejected: defaultdict[Pair, set[str]] = defaultdict(set)
    for verb, frame, marked_text, is_accepted in file.fetch_rows(
        "select verb, frame, example, accepted from entry_decisions where run = ? and covers = 'example'", run
    ):
        example = Example(frame, "", tuple(TextSegment(*segment) for segment in parse_example(marked_text)))
        if is_accepted:
            accepted[verb, frame].append(example)
        else:
            rejected[verb, frame].add(_normalize_text(example))
    return accepted, rejected


def _normalize_text(example: Example) -> str:
    return " ".join(example.text.split())


def _build_example(row: Row, verb: str) -> Example:
    spans = [*row["spans"], *_find_lemma_particles(row["text"], row["spans"], verb)]
    return Example(row["observed_frame"], row["place"], segment_text(row["text"], spans), row.get("negated", False))


def _find_lemma_particles(text: str, spans: Sequence[Row], verb: str) -> list[Row]:
    """Return a span for each further word of the lemma `verb`, such as `się`: its occurrence nearest to the verb."""
    particle_spans = []
    for word in verb.split()[1:]:
        start, stop = next((span["start"], span["stop"]) for span in spans if span["label"] is None)
        if matches := list(re.finditer(rf"\b{re.escape(word)}\b", text, re.IGNORECASE)):
            nearest = min(reversed(matches), key=lambda match: max(match.start() - stop, start - match.end()))
            particle_spans.append({"label": None, "start": nearest.start(), "stop": nearest.end()})
    return particle_spans


def segment_text(text: str, spans: Sequence[Row]) -> TextSegments:
    """Split `text` at `spans`. Where spans overlap, the verb's wins, and otherwise the narrowest."""
    ranges = sorted([_extend_span(text, span) for span in spans], key=itemgetter(0, 1))
    if any(previous[1] > following[0] for previous, following in pairwise(ranges)):
        ranges = _resolve_overlaps(ranges)
    segments: list[TextSegment] = []
    position = 0
    for start, stop, label in ranges:
        if label is None and segments and segments[-1].is_verb and text[position:start] == " ":  # `boi się`
            start = position - len(segments.pop().text)
        elif start > position:
            segments.append(TextSegment(text[position:start]))
        segments.append(TextSegment(text[start:stop], label, label is None))
        position = stop
    if position < len(text):
        segments.append(TextSegment(text[position:]))
    return tuple(segments)


def _resolve_overlaps(ranges: list[_Range]) -> list[_Range]:
    ranked = sorted(ranges, key=lambda item: (item[2] is not None, item[1] - item[0]))
    resolved: list[_Range] = []
    previous = None
    for start, stop in pairwise(sorted({bound for item in ranges for bound in item[:2]})):
        covering = next((item for item in ranked if item[0] <= start < item[1]), None)
        if covering:
            resolved.append((resolved.pop()[0] if covering == previous else start, stop, covering[2]))
        previous = covering
    return resolved


def _extend_span(text: str, span: Row) -> _Range:
    """Extend the verb's span over an ending that the corpus tokenizes separately."""
    stop = span["stop"]
    while span["label"] is None and text[stop : stop + 1].islower():
        stop += 1
    return span["start"], stop, span["label"]
