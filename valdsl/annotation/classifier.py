"""Load a treebank into temporary tables, and classify its dependents as arguments or adjuncts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from valdsl.corpus.store.loader import Corpus
from valdsl.database.bulk_insert import insert_table
from valdsl.database.schema import run_step
from valdsl.dsl.grammar import Cue, CueLine, Grammar, RuleFile
from valdsl.dsl.settings import Method, Settings
from valdsl.dsl.syntax import ANY, Or
from valdsl.extraction.observations import Extractor
from valdsl.selection import argument_odds
from valdsl.selection.base import SelectionContext, assign_method_names, get_annotating_statistic
from valdsl.util.errors import SourceLocation
from valdsl.util.workers import Workers

_LEXICON = "lexicon"  # a pseudo-statistic: the selected frames with the user's decisions applied


def load_dependents(connection: DuckDBPyConnection, grammar: Grammar, corpus: Corpus, workers: Workers) -> list[str]:
    """Match `corpus` into the tables of create_tables.sql, replacing their rows. Return the warnings."""
    run_step(connection, "annotation/create_tables")
    extractor = Extractor(grammar, corpus, workers)
    for batch in extractor.iterate_batches():
        insert_table(connection, "treebank_cues", 0, batch.cues)
        insert_table(connection, "treebank_arguments", 0, batch.arguments)
    summary = extractor.summary
    for vocabulary, names in (summary.texts | {"documents": pa.array(corpus.documents, pa.string())}).items():
        table = pa.table({"id": np.arange(len(names)), "name": names})
        insert_table(connection, "treebank_names", vocabulary.removesuffix("s"), table)
    return summary.warnings + [f"skipped {reason}: {count:,}" for reason, count in summary.skipped.items()]


def load_gold_marks(connection: DuckDBPyConnection, grammar: Grammar, corpus: Corpus, workers: Workers) -> None:
    """Fill `treebank_gold_marks` with every word that has a gold mark, even if it depends on no verb."""
    cue = grammar.cue
    self_line = CueLine(None, ANY, (("marked",),), None, SourceLocation("", 0, 0, ""), "marked")
    marked_words_as_verbs = Cue(
        verb=Or((cue.gold_argument, cue.gold_adjunct)),
        lemmas=((ANY, ("marked",)),),
        lines=(self_line,),
        gold_argument=cue.gold_argument,
        gold_adjunct=cue.gold_adjunct,
    )
    connection.execute("create or replace temp table treebank_gold_marks as from stored_arguments limit 0")
    for batch in Extractor(replace(grammar, rules=(), cue=marked_words_as_verbs), corpus, workers).iterate_batches():
        insert_table(connection, "treebank_gold_marks", 0, batch.arguments)
    connection.execute(
        "create or replace temp table treebank_gold_marks as"
        " select document_id, sentence, dependent, gold from treebank_gold_marks"
    )


def classify_dependents(
    connection: DuckDBPyConnection, run: str, settings: Settings, statistics: Sequence[str]
) -> None:
    """Fill `treebank_predictions` for each of `statistics`."""
    per_dependent_methods = _get_per_dependent_methods(settings)
    if frame_statistics := [statistic for statistic in statistics if statistic not in per_dependent_methods]:
        run_step(connection, "annotation/classify_by_longest_frame", run=run, statistics=frame_statistics)
    if odds_statistics := [statistic for statistic in statistics if statistic in per_dependent_methods]:
        run_step(connection, "annotation/list_dependents")
        contexts = [
            SelectionContext(connection, run, statistic, per_dependent_methods[statistic])
            for statistic in odds_statistics
        ]
        argument_odds.list_dependent_classes(contexts[0])
        for context in contexts:
            argument_odds.compute_log_odds(context)
            run_step(connection, "annotation/classify_by_log_odds", statistic=context.statistic)


def compute_annotations(connection: DuckDBPyConnection, run: str, rule_file: RuleFile) -> None:
    """Fill `treebank_annotations` with the decisions of `run` on the dependents that `load_dependents` has loaded."""
    settings = rule_file.settings
    selected = get_annotating_statistic(settings)
    is_per_dependent = selected in _get_per_dependent_methods(settings)
    if is_per_dependent or rule_file.grammar.trees:
        classify_dependents(connection, run, settings, [selected if is_per_dependent else _LEXICON])
    else:
        run_step(connection, "annotation/classify_by_overlap", run=run)
    run_step(connection, "annotation/list_annotations", run=run, per_dependent=is_per_dependent)


def _get_per_dependent_methods(settings: Settings) -> dict[str, Method]:
    """Return the statistics that classify each dependent separately. The others classify by frame."""
    if settings.annotate.name != "each_argument":
        return {}
    return {
        statistic: method
        for statistic, method in assign_method_names(settings).items()
        if method.name == argument_odds.METHOD.name
    }
