"""Store a run's decisions, and apply those on frames and labels to its lexicon."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from duckdb import DuckDBPyConnection

from valdsl.database.schema import run_step
from valdsl.dictionaries.decisions import Decision
from valdsl.dictionaries.schemata import format_schema, parse_schema
from valdsl.dsl.syntax import format_frame, parse_frame
from valdsl.util.errors import DataError

_STORED = "select verb, frame, accepted, covers, example, note from entry_decisions where run = ?"


def list_decisions(connection: DuckDBPyConnection, run: str) -> list[Decision]:
    return [Decision(*row) for row in connection.execute(_STORED, [run]).fetchall()]


def normalize_decisions(connection: DuckDBPyConnection, run: str, decisions: Sequence[Decision]) -> list[Decision]:
    """Return `decisions` in the letter case of the run, with frames and schemata in standard form."""
    if not decisions:
        return []
    [(set_id,)] = connection.execute("select set_id from stored_runs where run = ?", [run]).fetchall()
    normalize_verb, normalize_label = create_normalizers(connection, set_id)
    normalized: dict[tuple[str, ...], Decision] = {}
    for decision in decisions:
        if decision.covers == "schema":
            frame = format_schema(
                replace(
                    position,
                    alternatives=tuple(
                        replace(item, label=normalize_label(item.label)) for item in position.alternatives
                    ),
                )
                for position in parse_schema(decision.frame)
            )
        else:
            frame = format_frame(map(normalize_label, parse_frame(decision.frame)))
        decision = replace(decision, verb=normalize_verb(decision.verb), frame=frame)
        if normalized.setdefault(decision.key, decision).accepted != decision.accepted:
            raise DataError(
                f"the decisions both accept and reject `{decision.verb}` with `{frame}`, in different letter case"
            )
    return list(normalized.values())


def store_decisions(connection: DuckDBPyConnection, run: str, decisions: Sequence[Decision]) -> None:
    """Replace the stored decisions of `run`, whose frames have been selected, with the normalized `decisions`."""
    from valdsl.database.bulk_insert import insert_rows  # imports Arrow, which reading does not need

    for table in ("entry_decisions", "decisions", "stored_label_effects"):
        connection.execute(f"delete from {table} where run = ?", [run])
    rows = [(item.verb, item.covers, item.frame, item.example, item.accepted, item.note) for item in decisions]
    insert_rows(connection, "entry_decisions", run, rows)
    frame_rows = [(item.verb, item.frame, item.accepted) for item in decisions if item.covers == "frame"]
    insert_rows(connection, "decisions", run, frame_rows)
    if any(decision.covers == "label" for decision in decisions):
        run_step(connection, "decisions/apply_labels", run=run)


def create_normalizers(connection: DuckDBPyConnection, set_id: int) -> tuple[Callable[[str], str], ...]:
    """Return functions that give a verb and a label the letter case that the observation set has."""
    [(verbs, labels)] = connection.execute(
        "select (select list(verb) from stored_verbs where set_id = $1), labels from stored_labels where set_id = $1",
        [set_id],
    ).fetchall()
    return _create_normalizer(verbs or [], str.lower), _create_normalizer(labels, str)


def _create_normalizer(known_words: list[str], fallback: Callable[[str], str]) -> Callable[[str], str]:
    """Return a function that maps a word to the one in `known_words` that differs only in case, else to `fallback`."""
    exact_words, by_lowercase = set(known_words), {word.lower(): word for word in sorted(known_words)}
    return cache(lambda word: word if word in exact_words else by_lowercase.get(word.lower()) or fallback(word))
