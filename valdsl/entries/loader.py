"""Load a run's entries as objects."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from duckdb import DuckDBPyConnection

from valdsl.dictionaries.schemata import Alternative, Entry, Position, Schema


def load_entries(connection: DuckDBPyConnection, run: str, verbs: Sequence[str] | None = None) -> list[Entry]:
    """Return the entries of `verbs`, or all of `run`, sorted by lemma. A verb with no schema has no entry."""
    condition = "" if verbs is None else f"and verb in ({', '.join('?' * len(verbs)) or 'null'})"

    def fetch_rows(view: str, columns: str) -> list[tuple[Any, ...]]:
        query = f"select {columns} from {view} where run = ? {condition}"
        return connection.execute(query, [run, *(verbs or ())]).fetchall()

    positions = defaultdict(list)
    rows = fetch_rows(
        "entry_positions", "verb, schema_index, position_index, function, optional, label, lexeme, form, count"
    )
    for (verb, index, _, function, optional), position_rows in groupby(rows, lambda row: row[:5]):
        alternatives = tuple(Alternative(*row[5:]) for row in position_rows)
        positions[verb, index].append(Position(alternatives, optional, function))
    schemata = defaultdict(list)
    rows = fetch_rows(
        "entry_schemata", "verb, schema_index, count, share, score, decided_by, subjectless, idiom, frames"
    )
    for verb, index, count, share, score, decided_by, subjectless, idiom, frames in rows:
        schema_positions = tuple(positions[verb, index])
        schemata[verb].append(
            Schema(index, count, share, score, decided_by, subjectless, idiom, frames, schema_positions)
        )
    rows = fetch_rows("entries", "verb, count, aspects")
    return [Entry(verb, count, aspects, tuple(schemata[verb])) for verb, count, aspects in rows]
