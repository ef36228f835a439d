"""Run-level figures: metadata, the summary that `run` prints, rule hits and agreement between golds."""

import json
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from valdsl.database.results_file import ResultsFile
from valdsl.queries.base import NO_LIMIT, run_query


@dataclass(frozen=True)
class RunMetadata:
    run: str
    created: datetime  # UTC
    token_count: int
    is_sample: bool
    parameters: dict[str, str]
    corpus_paths: list[str]
    rule_text: str


@dataclass(frozen=True)
class EvaluationScore:
    """A row of the `evaluation` view, in percent to one decimal place."""

    gold: str
    measure: str
    statistic: str
    selected: bool
    precision: Decimal | None
    recall: Decimal | None
    f: Decimal | None
    verb_count: int
    observed_f: Decimal | None
    observed_verb_count: int


@dataclass(frozen=True)
class FrameCounts:
    """A row of the `frame_counts` view."""

    occurrence_count: float
    verb_count: int
    tested_verb_count: int  # verbs with at least `verb_cutoff` occurrences
    observed_frame_count: int
    surviving_frame_count: int
    frame_class_count: int
    verb_cutoff: int


@dataclass(frozen=True)
class TreebankScore:
    """A row of the `treebank_evaluation` view."""

    gold: str
    dependent_count: int
    statistic: str
    selected: bool
    precision: float
    recall: float
    f: float
    unknown_percent: float


@dataclass(frozen=True)
class RunSummary:
    token_count: int
    sentence_count: int
    observation_count: float
    is_sample: bool
    skipped_counts: dict[str, int]  # by reason
    lexicon_verb_count: int
    lexicon_frame_count: int
    top_verbs: dict[str, list[tuple[str, int]]]  # each verb's frames and counts; both most frequent first
    evaluation: list[EvaluationScore]
    frame_counts: FrameCounts | None  # None unless the run has tree rules
    treebank_evaluation: list[TreebankScore]


@dataclass(frozen=True)
class RuleHits:
    rule: str
    file: str
    line: int
    hit_count: int


@dataclass(frozen=True)
class GoldAgreement:
    """The gold `scored`, evaluated against `gold` as if it were a learned lexicon."""

    scored: str
    gold: str
    measure: str
    precision: float | None
    recall: float | None
    f: float | None
    verb_count: int


def load_run_metadata(file: ResultsFile) -> dict[str, RunMetadata]:
    """Return the metadata of every run in `file` by run name, oldest first."""
    return {
        row["run"]: RunMetadata(**row | {"parameters": json.loads(row["parameters"])})
        for row in run_query(file, "stored_run_metadata")
    }


def load_run_summary(file: ResultsFile, run: str, verb_limit: int | None) -> RunSummary:
    [counts] = run_query(file, "summary_counts", run=run)
    verbs = run_query(file, "summary_lexicon", run=run, limit=verb_limit or NO_LIMIT)
    frame_counts, treebank_scores = None, []
    if counts.pop("has_tree_rules"):
        frame_counts = FrameCounts(**run_query(file, "summary_frame_counts", run=run)[0])
        treebank_scores = [TreebankScore(**row) for row in run_query(file, "summary_treebank_evaluation", run=run)]
    return RunSummary(
        **counts,
        skipped_counts={row["reason"]: row["count"] for row in run_query(file, "summary_skipped", run=run)},
        lexicon_verb_count=verbs[0]["verb_count"] if verbs else 0,
        lexicon_frame_count=verbs[0]["frame_count"] if verbs else 0,
        top_verbs={row["verb"]: row["frames"] for row in verbs},
        evaluation=[EvaluationScore(**row) for row in run_query(file, "summary_evaluation", run=run)],
        frame_counts=frame_counts,
        treebank_evaluation=treebank_scores,
    )


def load_rule_hits(file: ResultsFile, run: str) -> list[RuleHits]:
    return [RuleHits(**row) for row in run_query(file, "rule_hit_counts", run=run)]


def load_gold_agreement(file: ResultsFile, run: str) -> list[GoldAgreement]:
    return [GoldAgreement(**row) for row in run_query(file, "gold_agreement", run=run)]
