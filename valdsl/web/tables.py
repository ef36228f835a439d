"""The data of the front end, as tables that page/source.js decodes.

A table is `{"columns": names, "rows": rows}`. In a grouped table, `rows` maps each verb to its rows.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from valdsl.api.results import Results, load_concurrently
from valdsl.database.connection import translate_errors
from valdsl.database.decisions import list_decisions
from valdsl.database.schema import read_step
from valdsl.dictionaries.decisions import parse_example
from valdsl.dictionaries.schemata import Segment, parse_schema
from valdsl.queries.base import Row, list_golds, run_query
from valdsl.queries.examples import Example
from valdsl.web.document import escape_json
from valdsl.web.run_description import describe_run, get_gold_names

Table = dict[str, Any]
Loader = Callable[[Results], object]

OBSERVATION_TABLES = ("fillers", "examples")  # no decision changes them

encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode

_FILLER_COUNT = 8  # for each label
# The file in sql/queries of each table of an entry, and the parameters with which it has all rows.
_ENTRY_QUERIES: dict[str, tuple[str, Row]] = {
    "fillers": ("fillers", {"limit": _FILLER_COUNT, "min_count": 0, "in_schemata": False}),
    "frames": ("web/frames", {"frame": None, "rejected_limit": None}),
    "gold_frames": ("gold_frames", {}),
    "examples": ("web/examples", {"frame": None, "min_count": None, "document_names": None}),
    "labels": ("web/labels", {"label": None, "min_count": 0}),
    "schemata": ("web/schemata", {}),
}
_LABELS_QUERY = "select labels from stored_labels join stored_runs using (set_id) where run = ?"


class Query(NamedTuple):
    name: str  # of a file in sql/queries
    parameters: Row

    def read_text(self) -> str:
        """Return the query without its semicolon, so that it can be a subquery."""
        return read_step(f"queries/{self.name}").rstrip(";\n")

    def fetch_table(self, results: Results) -> Table:
        with translate_errors(results.file.path):
            cursor = results.connection.execute(self.read_text(), {"run": results.run} | self.parameters)
            return {"columns": [name for name, *_ in cursor.description], "rows": cursor.fetchall()}

    def fetch_groups(self, results: Results) -> Table:
        return group_rows(**self.fetch_table(results))

    def fetch_json_groups(self, results: Results) -> bytes:
        """Return `fetch_groups` as escaped JSON. DuckDB encodes the rows, which is faster and frees the GIL."""
        text, parameters = self.read_text(), {"run": results.run} | self.parameters
        groups = defaultdict(list)
        with translate_errors(results.file.path):
            _, *columns = (name for name, *_ in results.connection.execute(f"describe {text}", parameters).fetchall())
            query = f"select verb, json_array(*columns(* exclude (verb))) from ({text})"
            for verb, row in results.connection.execute(query, parameters).fetchall():
                groups[verb].append(row)
        # Each verb is escaped alone: a short text stays in the CPU cache.
        rows = b",".join(escape_json(f"{encode_json(verb)}:[{','.join(rows)}]") for verb, rows in groups.items())
        return b'{"columns":%b,"rows":{%b}}' % (escape_json(encode_json(columns)), rows)


def group_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    """Return a table grouped by the first column."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[0]].append(row[1:])
    return {"columns": columns[1:], "rows": dict(groups)}


def load_index(results: Results) -> Row:
    """Return the description of the run, and its verbs, frames and labels."""
    file, run = results.file, results.run
    gold_names = get_gold_names(file, run)
    items = Query("web/item_index", {}).fetch_groups(results)
    return {
        "run": describe_run(file, run),
        "span_labels": file.fetch_rows(_LABELS_QUERY, run)[0][0],
        "golds": [gold_names[gold] for gold in list_golds(file, run)],
        "evaluation": [row | {"gold": gold_names[row["gold"]]} for row in run_query(file, "web/evaluation", run=run)],
        "verbs": Query("web/verb_index", {}).fetch_table(results),
        **{name: items | {"rows": items["rows"].get(name, [])} for name in ("frames", "labels")},
    }


def create_query(results: Results, name: str, verbs: list[str] | None, **overrides: object) -> Query:
    """Return the query of the entry table `name` for `verbs`, or for all verbs. `overrides` restrict it further."""
    path, defaults = _ENTRY_QUERIES[name]
    if name == "frames":
        defaults = defaults | {"has_golds": bool(list_golds(results.file, results.run))}
    return Query(path, {"run": results.run, "verbs": verbs} | defaults | overrides)


def list_entry_tables(results: Results) -> list[str]:
    """Return the names of the entry tables that have a query, the slowest first."""
    return [name for name in _ENTRY_QUERIES if name != "gold_frames" or list_golds(results.file, results.run)]


def load_table(results: Results, name: str, verbs: list[str] | None, **overrides: object) -> Table:
    return create_query(results, name, verbs, **overrides).fetch_groups(results)


def load_entry_tables(results: Results, verbs: list[str] | None, loaders: Mapping[str, Loader]) -> Row:
    """Return the tables of `loaders`, and the decisions on `verbs` or on all verbs."""
    data = load_concurrently(results, {**loaders, "decisions": partial(load_decisions, verbs=verbs)})
    data["gold_frames"] = _number_golds(results, data.get("gold_frames"))
    return data


def _number_golds(results: Results, table: Table | None) -> Table:
    """Return the rows of gold_frames.sql grouped by verb, with each gold's index instead of its stored name."""
    golds = list_golds(results.file, results.run)
    groups = table["rows"].items() if table else ()
    rows = ((verb, golds.index(gold), *rest) for gold, gold_rows in groups for verb, *rest in gold_rows)
    return group_rows(("verb", "gold", "frame", "status", "matches"), rows)


def load_decisions(results: Results, verbs: list[str] | None) -> Table:
    rows = [
        (
            *(item.verb, item.covers, item.frame, item.accepted, item.note),
            list(map(asdict, parse_schema(item.frame))) if item.covers == "schema" else None,
            _encode_segments(parse_example(item.example)) if item.covers == "example" else None,
        )
        for item in list_decisions(results.connection, results.run)
        if verbs is None or item.verb in verbs
    ]
    return group_rows(("verb", "covers", "frame", "accepted", "note", "positions", "segments"), rows)


def encode_examples(examples: Iterable[tuple[str, str, Example]]) -> Table:
    """Return the table of `examples`, each with its verb and the frame that it illustrates."""
    rows = ((verb, frame, item.frame, item.place, _encode_segments(item.segments)) for verb, frame, item in examples)
    return group_rows(("verb", "frame", "observed_frame", "place", "segments"), rows)


def _encode_segments(segments: Iterable[Segment]) -> list[object]:
    return [(text, label) if label or is_verb else text for text, label, is_verb in segments]
