"""Read a run's size, scores, rule hits and corpus arguments."""

from pathlib import Path
from typing import Any

from valdsl.api.results import DEFAULT_DB, Results, open_results
from valdsl.database.documents import load_corpus_options
from valdsl.evaluation.f_tables import Table, build_f_tables
from valdsl.queries import summaries
from valdsl.util.errors import DataError, UsageError

MEASURES = ("frames-np-pp", "frames", "arguments")


def summarize_run(results: Results, *, limit: int | None = 10) -> summaries.RunSummary:
    """Return the run's size, its scores and the frames of its `limit` most frequent verbs."""
    return summaries.load_run_summary(results.file, results.run, limit)


def count_rule_hits(results: Results) -> list[summaries.RuleHits]:
    """Return the number of matches of each rule and cue line."""
    return summaries.load_rule_hits(results.file, results.run)


def compute_agreement(results: Results) -> list[summaries.GoldAgreement]:
    """Score each of the run's golds against each other one."""
    if scores := summaries.load_gold_agreement(results.file, results.run):
        return scores
    raise DataError(
        f"run `{results.run}` has no two golds that share a verb; give `valdsl run` --gold twice", results.file.path
    )


def compute_f_tables(results: Results, *, measure: str = MEASURES[0]) -> dict[str, Table]:
    """Return F for all evaluated runs in the file, indexed by cutoff, statistic and column."""
    if measure not in MEASURES:
        raise UsageError(f"`measure` must be one of {', '.join(MEASURES)}, not `{measure}`")
    if tables := build_f_tables(results.file, measure):
        return {cutoff: dict(table) for cutoff, table in tables.items()}
    raise DataError("no run here was evaluated; give `valdsl run` a --gold", results.file.path)


def get_corpus_paths(rules: str | Path, *, db: str | Path = DEFAULT_DB, run: str | None = None) -> list[str]:
    """Return the corpus paths of `run`, by default of the run named like `rules`, or else of the latest.

    The list is empty if that run used the bundled sample, or if `run` is None and `db` does not exist.
    """
    return get_corpus_arguments(rules, db=db, run=run).get("corpus", [])  # type: ignore[no-any-return]


def get_corpus_arguments(rules: str | Path, *, db: str | Path = DEFAULT_DB, run: str | None = None) -> dict[str, Any]:
    """Return the `corpus`, `analyzer` and `where` that open the corpus of `get_corpus_paths` again, if there is one."""
    if not (run or Path(db).exists()):
        return {}
    with open_results(db, run) as results:
        runs = summaries.load_run_metadata(results.file)
        metadata = runs.get(run or Path(rules).stem, runs[results.run])
        options = load_corpus_options(results.file.connection, metadata.run)
    return {} if metadata.is_sample else {"corpus": metadata.corpus_paths, **options._asdict()}
