"""The runs of a results file side by side, as in Tables 1 and 2 of Przepiórkowski and Fast (2005)."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import PurePath

from valdsl.database.results_file import ResultsFile
from valdsl.dsl.settings import Threshold


@dataclass(frozen=True, order=True)
class Column:
    gold: str
    corpus: str
    grammar: str
    cutoffs: tuple[int, ...]  # frame, pair and verb, as counts in this corpus


Table = dict[str, dict[Column, float | None]]  # F, by statistic and column


def build_f_tables(results: ResultsFile, measure: str) -> dict[str, Table]:
    """Return one table per cutoff as written in the rules, so that corpora of different sizes share a table."""
    run_labels, descriptions = _label_runs(results), _describe_cutoffs(results)
    tables: dict[str, Table] = defaultdict(lambda: defaultdict(dict))
    rows = results.fetch_rows(
        "select run, gold, statistic, f, (frame_cutoff, pair_cutoff, verb_cutoff) as counts from evaluation"
        " join methods using (run, statistic) where measure = ? order by position, counts desc, statistic, run",
        measure,
    )
    for run, gold, statistic, f_score, counts in rows:
        for cutoff in descriptions[run, counts]:
            tables[cutoff][statistic][Column(gold, *run_labels[run], counts)] = f_score
    return tables


def _describe_cutoffs(results: ResultsFile) -> dict[tuple[str, tuple[int, ...]], list[str]]:
    """Map each run and resolved cutoff to the cutoff expressions that resolve to it."""
    descriptions = defaultdict(list)
    for run, token_count, settings_json in results.fetch_rows("select run, tokens, settings from runs"):
        settings = json.loads(settings_json)
        for cutoff in (settings["cutoff"], *settings["compare_cutoffs"]):
            thresholds = {name: Threshold(**cutoff[name]) for name in ("frame", "pair", "verb")}
            conditions = [
                f"{name} >= {threshold.amount:g}{' per million' * threshold.per_million}"
                for name, threshold in thresholds.items()
                if threshold.amount or name != "verb"
            ]
            descriptions[run, tuple(threshold.resolve_count(token_count) for threshold in thresholds.values())].append(
                ", ".join(conditions)
            )
    return descriptions


def _label_runs(results: ResultsFile) -> dict[str, tuple[str, str]]:
    """Return each run's corpus and grammar names. If the pair is not unique, the run's name replaces the grammar's."""
    labels = {
        run: (_format_corpus_name(paths), PurePath(rules_path).stem)
        for run, paths, rules_path in results.fetch_rows("select run, corpus_paths, rules_file from runs")
    }
    label_counts = Counter(labels.values())
    return {run: label if label_counts[label] == 1 else (label[0], run) for run, label in labels.items()}


def _format_corpus_name(paths: list[str]) -> str:
    if len(paths) > 3:
        return f"{PurePath(paths[0]).name} and {len(paths) - 1} more"
    return "+".join(PurePath(path).name for path in paths)
