"""Storing a run's dictionaries and verb list, in the letter case of its corpus and rules."""

from functools import cache

from duckdb import DuckDBPyConnection

from valdsl.database.bulk_insert import insert_rows
from valdsl.database.decisions import create_normalizers
from valdsl.database.schema import run_step
from valdsl.dictionaries.loader import Dictionaries
from valdsl.dsl.syntax import format_frame
from valdsl.util.errors import format_suggestion
from valdsl.util.text import strip_accents


def add_dictionaries(connection: DuckDBPyConnection, run: str, set_id: int, dictionaries: Dictionaries) -> None:
    if dictionaries == Dictionaries():
        return
    normalize_verb, normalize_label = create_normalizers(connection, set_id)

    @cache
    def normalize_frame(names: tuple[str, ...]) -> str:
        return format_frame(map(normalize_position, names))

    @cache
    def normalize_position(name: str) -> str:
        return normalize_label(name).replace("+", " ")  # a lexicalized phrase may contain the position separator

    headers, frames, positions = [], set(), set()
    for dictionary in dictionaries.dictionaries:
        headers.append((dictionary.name, str(dictionary.path), dictionary.is_gold, dictionary.is_calibration))
        frames |= {
            (dictionary.name, normalize_verb(verb), normalize_frame(names))
            for verb, names in dictionary.content.entries
        }
        positions |= {
            (
                dictionary.name,
                normalize_position(name),
                normalize_position(argument.name),
                tuple(map(normalize_label, argument.labels)),
            )
            for name, alternatives in dictionary.content.positions.items()
            for argument in alternatives
        }
    insert_rows(connection, "dictionaries", run, headers)
    insert_rows(connection, "dictionary_frames", run, sorted(frames))
    insert_rows(connection, "dictionary_positions", run, sorted(positions))
    insert_rows(connection, "listed_verbs", run, sorted({(normalize_verb(verb),) for verb in dictionaries.verbs or ()}))


_UNSCORED_GOLDS = """
    select dictionary from dictionaries
    where run = $1 and is_gold and dictionary not in (select gold from stored_scores where run = $1)
"""
_VERBS_IN_NO_GOLD = """
    select verb from listed_verbs anti join evaluated_verbs using (run, verb)
    where run = $1 and exists (from dictionaries where run = $1 and is_gold) order by verb
"""
_IS_VERB_LIST_UNUSED = """
    select exists (from listed_verbs where run = $1) and not exists (from dictionaries where run = $1)
"""
_CORPUS_VERBS = "select verb from stored_verbs join stored_runs using (set_id) where run = $1"
_UNOBSERVED_GOLD_VERBS = f"""
    select gold, count(*), list(verb order by verb) filter (verb not in ({_CORPUS_VERBS})) as unobserved
    from (select distinct gold, verb from stored_scores where run = $1)
    group by gold having unobserved is not null order by gold
"""
_UNOBSERVED_DECISION_VERBS = f"""
    select distinct verb from entry_decisions where run = $1 and verb not in ({_CORPUS_VERBS}) order by verb
"""
_MAX_LISTED_VERBS = 10


def get_evaluation_warnings(connection: DuckDBPyConnection, run: str) -> list[str]:
    warnings = [
        f"Nothing is scored against {gold}: no verb of it is both among --verbs and in the rules' `scope`."
        for (gold,) in connection.execute(_UNSCORED_GOLDS, [run]).fetchall()
    ]
    if unlisted_verbs := [verb for (verb,) in connection.execute(_VERBS_IN_NO_GOLD, [run]).fetchall()]:
        warnings.append(
            f"Verbs to evaluate that no gold has: {len(unlisted_verbs):,}, such as {', '.join(unlisted_verbs[:3])}."
        )
    if connection.execute(_IS_VERB_LIST_UNUSED, [run]).fetchall() == [(True,)]:
        warnings.append("The list of verbs has no effect: the run has no dictionary to evaluate against.")
    unscoped_frames = run_step(connection, "database/count_unscoped_frames", run=run).fetchall()
    for name, frame_count, total_count, example, verb_count in unscoped_frames:
        warnings.append(
            f"{name}: {frame_count:,} of {total_count:,} frames have a position outside the rules' `scope` and are not "
            f"compared as frames, such as `{example}`. Verbs left with nothing to compare: {verb_count:,}."
        )
    for gold, total_count, verbs in connection.execute(_UNOBSERVED_GOLD_VERBS, [run]).fetchall():
        warnings.append(
            f"{gold}: {len(verbs):,} of {total_count:,} gold verbs are not observed in the corpus and score 0, "
            f"such as {', '.join(verbs[:3])}. The observed F leaves them out."
        )
    return warnings + _list_decision_warnings(connection, run)


def _list_decision_warnings(connection: DuckDBPyConnection, run: str) -> list[str]:
    verbs = [verb for (verb,) in connection.execute(_UNOBSERVED_DECISION_VERBS, [run]).fetchall()]
    if not verbs:
        return []
    corpus_verbs = [verb for (verb,) in connection.execute(_CORPUS_VERBS, [run]).fetchall()]
    by_unaccented = {strip_accents(verb): verb for verb in corpus_verbs}
    warnings = []
    for verb in verbs[:_MAX_LISTED_VERBS]:
        accented = by_unaccented.get(strip_accents(verb))
        hint = f"; did you mean `{accented}`?" if accented else format_suggestion(verb, corpus_verbs, 0.7)
        warnings.append(f"The decisions name the verb `{verb}`, which is not observed in the corpus{hint or '.'}")
    if len(verbs) > _MAX_LISTED_VERBS:
        warnings.append(f"Further verbs of the decisions that are not observed: {len(verbs) - _MAX_LISTED_VERBS:,}.")
    return warnings
