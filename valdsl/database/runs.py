"""Storing runs and their settings."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from valdsl import __version__
from valdsl.database.bulk_insert import insert_rows
from valdsl.database.dictionaries import add_dictionaries
from valdsl.database.observation_sets import drop_unused_sets, get_set_id
from valdsl.database.schema import list_tables, run_step
from valdsl.dictionaries.loader import Dictionaries
from valdsl.dsl.settings import Cutoff, Method, Settings


@dataclass(frozen=True)
class RunInfo:
    name: str
    observations_key: str
    rules_file: str
    rule_text: str
    parameters: dict[str, str]
    corpus_paths: list[str]
    corpus_fingerprint: str
    corpus_columns: list[str]
    token_count: int
    sentence_count: int
    is_sample: bool
    rule_locations: list[tuple[str, str, int]]  # name, file and line, in the order of `MatchSummary.hits`
    locations: dict[str, object] = field(default_factory=dict)  # for the overwrite policy in `overwrite.py`


def add_run(connection: DuckDBPyConnection, run: RunInfo, settings: Settings, dictionaries: Dictionaries) -> int:
    """Store a run, replacing any of the same name, and return the id of its observation set."""
    set_id = get_set_id(connection, run.observations_key)
    run_numbers = dict(connection.execute("select run, number from stored_runs").fetchall())
    if run.name in run_numbers:
        for table in list_tables("runs") + list_tables("treebanks"):
            connection.execute(f"delete from {table} where run = ?", [run.name])
    _insert_run(connection, run, max(run_numbers.values(), default=0) + 1, set_id, settings)
    drop_unused_sets(connection)
    add_dictionaries(connection, run.name, set_id, dictionaries)
    scopes = {"scope": settings.scope, "whole_frame_scope": settings.whole_frame_scope}
    run_step(connection, "database/scope_labels", run=run.name, set_id=set_id, **scopes)
    if dictionaries.dictionaries:
        run_step(connection, "database/scope_slots", run=run.name)
        run_step(connection, "database/scope_items", run=run.name)
    return set_id


def _insert_run(connection: DuckDBPyConnection, run: RunInfo, number: int, set_id: int, settings: Settings) -> None:
    created = datetime.now(UTC).replace(tzinfo=None, microsecond=0).isoformat()
    stored_settings = _serialize_settings(settings) | {"locations": run.locations}
    json_columns = [
        json.dumps(value, default=_format_path, ensure_ascii=False) for value in (run.parameters, stored_settings)
    ]
    rule_columns = (run.rules_file, run.rule_text, *json_columns)
    corpus_columns = (
        run.corpus_paths,
        run.corpus_fingerprint,
        run.corpus_columns,
        run.token_count,
        run.sentence_count,
        run.is_sample,
    )
    row = (number, set_id, created, __version__, *rule_columns, *corpus_columns, settings.inherit is not None)
    insert_rows(connection, "stored_runs", run.name, [row])
    insert_rows(
        connection, "stored_rules", run.name, ((number, *rule) for number, rule in enumerate(run.rule_locations))
    )


def _serialize_settings(settings: Settings) -> dict[str, object]:
    """Return the value of `runs.settings`. Its keys belong to the file format and must survive a renamed field."""
    return {
        "select": _serialize_method(settings.select),
        "compare": [_serialize_method(method) for method in settings.compare],
        "cutoff": _serialize_cutoff(settings.cutoff),
        "compare_cutoffs": [_serialize_cutoff(cutoff) for cutoff in settings.compare_cutoffs],
        "inherit": _serialize_method(settings.inherit) if settings.inherit else None,
        "annotate": _serialize_method(settings.annotate),
        "golds": settings.golds,
        "calibrate": settings.calibrate,
        "verbs": settings.verbs,
        "decisions": settings.decisions,
        "scope": settings.scope,
        "whole_frame_scope": settings.whole_frame_scope,
        "slots": settings.slots,
        "maps": settings.maps,
    }


def _serialize_method(method: Method) -> dict[str, object]:
    return {"name": method.name, "options": method.options}


def _serialize_cutoff(cutoff: Cutoff) -> dict[str, object]:
    return {
        key: {"amount": threshold.amount, "per_million": threshold.per_million, "at_least": threshold.at_least}
        for key, threshold in (("frame", cutoff.frame), ("pair", cutoff.pair), ("verb", cutoff.verb))
    }


def _format_path(path: Path) -> str:
    """Return `path` as an absolute path. Removing `..` from `link/..` without resolving would name another file."""
    return str(path.resolve() if ".." in path.parts else path.absolute())
