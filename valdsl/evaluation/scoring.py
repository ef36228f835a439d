"""Score a run against gold dictionaries, and against the gold marks of test treebanks."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from valdsl.annotation.classifier import classify_dependents, load_dependents, load_gold_marks
from valdsl.corpus.store.loader import Corpus
from valdsl.database.schema import run_step
from valdsl.dsl.grammar import Grammar, RuleFile
from valdsl.dsl.syntax import NEVER
from valdsl.selection.base import assign_method_names, get_annotating_statistic
from valdsl.util.errors import DataError
from valdsl.util.workers import Workers

_BASELINES = ("baseline 1", "baseline 2")
_HAS_GOLD_ARGUMENTS_QUERY = (
    "select 1 from stored_arguments join stored_runs using (set_id) where run = ? and gold limit 1"
)


def score_verbs(connection: DuckDBPyConnection, run: str) -> None:
    """Fill `stored_scores` for each gold dictionary, measure, statistic and cutoff of `run`."""
    run_step(connection, "evaluation/score_verbs", run=run)


def find_treebanks(golds: Sequence[Path], grammar: Grammar) -> dict[str, Path]:
    """Return those of `golds` that are treebanks, keyed by file name, or by path if the name is not unique."""
    if grammar.cue.gold_argument == NEVER:
        return {}
    from valdsl.annotation.conll import is_treebank  # imports every reader

    paths = {path.resolve(): path for path in golds if is_treebank(path)}.values()
    name_counts = Counter(path.name for path in paths)
    return {path.name if name_counts[path.name] == 1 else str(path): path for path in paths}


def evaluate_treebanks(
    connection: DuckDBPyConnection,
    run: str,
    rule_file: RuleFile,
    test_corpora: dict[str, Corpus],
    training_corpus: Corpus,
    workers: Workers,
    report_note: Callable[[str], None],
) -> None:
    """Score `run` on each of `test_corpora` or, if there is none, on the gold marks of `training_corpus`."""
    grammar, settings = rule_file.grammar, rule_file.settings
    if grammar.cue.gold_argument == NEVER:
        return
    if not test_corpora and connection.execute(_HAS_GOLD_ARGUMENTS_QUERY, [run]).fetchall():
        test_corpora = {"the corpus itself": training_corpus}
    selected = get_annotating_statistic(settings)
    compared = [statistic for statistic in assign_method_names(settings) if statistic != selected]
    statistics = [*_BASELINES, *compared, selected]
    for gold, treebank in test_corpora.items():
        load_gold_marks(connection, grammar, treebank, workers)
        [(mark_count, argument_count)] = connection.execute(
            "select count(*), count(*) filter (gold) from treebank_gold_marks"
        ).fetchall()
        if not mark_count:
            raise DataError("no word has a mark that the rules' `gold argument if` or `gold adjunct if` names", gold)
        if not argument_count:
            report_note(f"{gold} marks no word as an argument, so the run is not scored on it.")
            continue
        for warning in load_dependents(connection, grammar, treebank, workers):
            if treebank is not training_corpus:  # matching has already reported those warnings
                report_note(f"{gold}: {warning}")
        classify_dependents(connection, run, settings, statistics)
        run_step(connection, "evaluation/score_treebank", run=run, gold=gold, statistics=statistics, selected=selected)
        run_step(connection, "evaluation/store_treebank_decisions", run=run, gold=gold, selected=selected)
