"""Look up a verb's frames, or the verbs of a frame or label, with the evidence for each."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from valdsl.database.results_file import ResultsFile
from valdsl.dsl.syntax import parse_frame
from valdsl.queries.base import Row, list_golds, run_query
from valdsl.queries.examples import Example, Pair, find_examples
from valdsl.queries.lookup import find_frame, find_label, find_related_verbs, find_verb


@dataclass(frozen=True)
class Verdict:
    """A row of the `verb_frames` view, with examples."""

    verb: str
    frame: str
    count: float  # what the statistic was given
    observed: float
    verb_count: float
    share: float | None  # `observed` over `verb_count`, so a verb's shares sum to 1
    score: float | None
    threshold: float | None  # the least score that the statistic accepts
    accepted: bool
    decided_by: str  # "statistic" or "user"
    reason: str
    heir: str | None
    golds: dict[str, str]  # each gold's status for the frame
    examples: list[Example]


@dataclass(frozen=True)
class GoldFrame:
    gold: str
    verb: str
    frame: str
    status: str  # "learned", "rejected" or "never seen"; "out of scope" if all the verb's frames in the gold are
    matches: list[str]  # the verb's frames that give it that status, which may have other labels, as `advp` allows


@dataclass(frozen=True)
class Verdicts:
    accepted: list[Verdict]
    rejected: list[Verdict]
    accepted_total: int  # before any limit
    rejected_total: int


@dataclass(frozen=True)
class VerbEntry:
    verb: str
    affirmative: float  # observations
    negated: float
    frames: Verdicts
    gold_frames: list[GoldFrame]
    see_also: list[str]


@dataclass(frozen=True)
class FrameEntry:
    frame: str
    observed: float  # with all affirmative verbs
    verbs: Verdicts


@dataclass(frozen=True)
class LabelVerb:
    verb: str
    observed: float  # uses with the label, in any frame
    share: float | None  # of the verb's uses
    frames: list[str]  # the accepted frames with the label, the commonest first
    examples: list[Example]  # of the first frame


@dataclass(frozen=True)
class LabelEntry:
    label: str
    observed: float  # with all affirmative verbs
    verbs: list[LabelVerb]  # those with the label in an accepted frame
    verb_total: int  # before any limit


def load_verb_entry(
    file: ResultsFile, run: str, verb: str, frame: str | None, label: str | None, rejected: int | None, examples: int
) -> VerbEntry:
    counts = find_verb(file, run, verb)
    verb = counts.verb
    rows = run_query(file, "entries", run=run, verb=verb, frame=None if frame is None else find_frame(file, run, frame))
    if label is not None:
        label = find_label(file, run, label)
        rows = [row for row in rows if label in parse_frame(row["frame"])]
    gold_rows = run_query(file, "gold_frames", run=run, verbs=[verb]) if list_golds(file, run) else []
    return VerbEntry(
        *counts,
        frames=_build_verdicts(file, run, rows, None, rejected, examples),
        gold_frames=[GoldFrame(**row) for row in gold_rows],
        see_also=find_related_verbs(file, run, verb),
    )


def load_frame_entry(
    file: ResultsFile, run: str, frame: str, accepted: int | None, rejected: int | None, examples: int
) -> FrameEntry:
    frame = find_frame(file, run, frame)
    rows = run_query(file, "entries", run=run, verb=None, frame=frame)
    observed = round(sum(row["observed"] for row in rows), 6)
    return FrameEntry(frame, observed, _build_verdicts(file, run, rows, accepted, rejected, examples))


def load_label_entry(file: ResultsFile, run: str, label: str, limit: int | None, examples: int) -> LabelEntry:
    label = find_label(file, run, label)
    rows = run_query(file, "label_verbs", run=run, label=label)
    accepted_rows = [row for row in rows if row["frames"]]
    pairs = [(row["verb"], row["frames"][0]) for row in accepted_rows[:limit]]
    examples_by_pair = find_examples(file, run, dict.fromkeys(pairs, examples))
    verbs = [LabelVerb(**row, examples=examples_by_pair[pair]) for row, pair in zip(accepted_rows, pairs, strict=False)]
    return LabelEntry(label, round(sum(row["observed"] for row in rows), 6), verbs, len(accepted_rows))


def _build_verdicts(
    file: ResultsFile, run: str, rows: Sequence[Row], accepted: int | None, rejected: int | None, examples: int
) -> Verdicts:
    groups = [[row for row in rows if row["accepted"] == is_accepted] for is_accepted in (True, False)]
    limited_groups = [_limit_rows(group, limit) for group, limit in zip(groups, (accepted, rejected), strict=True)]
    pairs = [(row["verb"], row["frame"]) for group in limited_groups for row in group]
    statuses = _load_gold_statuses(file, run, pairs)
    examples_by_pair = find_examples(file, run, dict.fromkeys(pairs, examples))

    def build_verdict(row: Row) -> Verdict:
        pair = row["verb"], row["frame"]
        return Verdict(**row, golds=statuses[pair], examples=examples_by_pair[pair])

    accepted_verdicts, rejected_verdicts = (list(map(build_verdict, group)) for group in limited_groups)
    return Verdicts(accepted_verdicts, rejected_verdicts, len(groups[0]), len(groups[1]))


def _load_gold_statuses(file: ResultsFile, run: str, pairs: Sequence[Pair]) -> defaultdict[Pair, dict[str, str]]:
    statuses: defaultdict[Pair, dict[str, str]] = defaultdict(dict)
    if list_golds(file, run):
        pairs_json = json.dumps([{"verb": verb, "frame": frame} for verb, frame in pairs])
        for row in run_query(file, "gold_statuses", run=run, pairs=pairs_json):
            statuses[row["verb"], row["frame"]][row["gold"]] = row["gold_status"]
    return statuses


def _limit_rows(rows: list[Row], limit: int | None) -> list[Row]:
    """Return the first `limit` rows, and all that the user decided."""
    return [row for rank, row in enumerate(rows) if limit is None or rank < limit or row["decided_by"] == "user"]
