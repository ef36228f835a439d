"""Compare two runs: their lexicons, F scores and cues."""

from dataclasses import dataclass
from functools import partial

from valdsl.database.results_file import ResultsFile
from valdsl.queries.base import NO_LIMIT, Row, call_concurrently, run_query
from valdsl.queries.examples import TextSegments, segment_text
from valdsl.util.errors import UsageError

BOOTSTRAP_SAMPLES = 1000
_SEEDS = range(2**30)
_RUN_QUERY = "select set_id, corpus_fingerprint from stored_runs where run = ?"


@dataclass(frozen=True)
class FrameChange:
    verb: str
    frame: str
    before: float  # raw counts
    after: float
    in_gold: bool  # a gold lists it, whole or as a part of a frame


@dataclass(frozen=True)
class FChange:
    gold: str
    measure: str
    before: float  # means over the verbs that both runs scored
    after: float
    change: float
    low: float  # of the change's 95% interval
    high: float
    verbs: int


@dataclass(frozen=True)
class CueChange:
    place: str
    before: str | None  # as in a rule file's tests: "not dać: np/gen"
    after: str | None
    similar_count: int  # number of locations whose frames changed in the same way
    segments: TextSegments  # none if neither the results file nor the corpus store has the sentence


@dataclass(frozen=True)
class Contrast:
    """A frame, a verb, or a verb's frame, in two corpora."""

    verb: str | None
    frame: str | None
    before: float
    after: float
    share_before: float  # percent: of the verb's observations for a verb's frame, and otherwise of all
    share_after: float
    g2: float  # positive where the share has grown


@dataclass(frozen=True)
class Difference:
    before: str
    after: str
    gained: list[FrameChange]  # all of them, the commonest first
    lost: list[FrameChange]
    f: list[FChange]
    same_corpus: bool
    changed_cues: int  # in one corpus
    cues: list[CueChange]
    contrasts: list[Contrast]  # between two corpora


def compare_runs(file: ResultsFile, before: str, after: str, limit: int | None, seed: int) -> Difference:
    if seed not in _SEEDS:
        raise UsageError(f"the seed must be from 0 to {_SEEDS[-1]}")
    runs: Row = {"before": file.resolve_run(before), "after": file.resolve_run(after)}
    [(set_before, fingerprint)], [(set_after, other_fingerprint)] = (
        file.fetch_rows(_RUN_QUERY, run) for run in runs.values()
    )
    same_corpus = fingerprint == other_fingerprint or run_query(file, "same_corpus", **runs)[0]["same"]
    limit = limit or NO_LIMIT
    load_cues = partial(run_query, query_name="cue_changes", before=set_before, after=set_after, limit=limit)
    cues, contrasts, gained, lost, f_changes = call_concurrently(
        file,
        load_cues if same_corpus and set_before != set_after else lambda _: [],
        (lambda _: []) if same_corpus else partial(run_query, query_name="contrasts", **runs, limit=limit),
        partial(_list_exclusive_frames, run=after, other=before),
        partial(_list_exclusive_frames, run=before, other=after),
        partial(run_query, query_name="f_changes", **runs, seed=seed, samples=BOOTSTRAP_SAMPLES),
    )
    return Difference(
        **runs,
        gained=[
            FrameChange(verb, frame, before_count, after_count, gold)
            for verb, frame, after_count, before_count, gold in gained
        ],
        lost=[FrameChange(*row) for row in lost],
        f=[FChange(**row) for row in f_changes],
        same_corpus=same_corpus,
        changed_cues=cues[0]["total"] if cues else 0,
        cues=_build_cue_changes(cues, {fingerprint, other_fingerprint}),
        contrasts=[Contrast(**row) for row in contrasts],
    )


def _list_exclusive_frames(file: ResultsFile, run: str, other: str) -> list[tuple[str, str, float, float, bool]]:
    return [tuple(row.values()) for row in run_query(file, "lexicon_changes", run=run, other=other)]


def _build_cue_changes(rows: list[Row], fingerprints: set[str]) -> list[CueChange]:
    if rows_without_text := [row for row in rows if row["text"] is None]:
        from valdsl.queries.stored_text import fill_texts  # imports Arrow, which is slow to load

        fill_texts(rows_without_text, fingerprints)
    return [
        CueChange(
            row["place"],
            _format_cue(row["before"]),
            _format_cue(row["after"]),
            row["similar_count"],
            segment_text(row["text"] or "", row["spans"] or []),
        )
        for row in rows
    ]


def _format_cue(shares: list[Row] | None) -> str | None:
    if not shares:
        return None
    frames = (share["frame"] + (f" ({share['weight']:.2g})" if share["weight"] < 1 else "") for share in shares)
    return f"{'not ' * shares[0]['negated']}{shares[0]['verb']}: {' | '.join(frames)}"
