"""Format versions of the results file, and the upgrade of an older file to the installed schema."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from valdsl.database import schema
from valdsl.database.connection import FOREIGN_FILE_MESSAGE, translate_errors
from valdsl.util.errors import DataError

# MIGRATIONS[n - 1] converts the tables of format n to format n + 1. New tables, views and macros need no migration.
MIGRATIONS: list[Callable[[DuckDBPyConnection], object]] = [
    partial(schema.run_step, step="migrations/format_2"),
    partial(schema.run_step, step="migrations/format_3"),
    partial(schema.run_step, step="migrations/format_4"),
]

# The first release did not mark its catalog objects with `schema.OWNER_COMMENT`.
_UNMARKED_NAMES = """
    accuracy affirmative_counts agreement arguments contingency cutoffs decisions deviance dictionaries
    dictionary_frames dictionary_items dictionary_positions dictionary_slots evaluated_verbs evaluation examples
    failed_cutoff frame_counts frame_miscues frame_of frame_probabilities frame_verdicts gold_matches gold_status
    inherited item_matches label_verdicts labels_of lexicon listed_verbs ln_binomial_tail ln_incomplete_beta mapped
    maps measures method_options methods miscue_cues miscue_rates missing_from_gold noise_rates numbered_labels
    observations odds_labels odds_pairs odds_phrases odds_prior odds_verbs option_of place_of rule_hits runs
    scoped_labels selected_by_argument_odds selections signed_g2 significance skipped statistics stirling_error
    stored_arguments stored_counts stored_cues stored_documents stored_examples stored_frames stored_hits
    stored_labels stored_rules stored_runs stored_scores stored_selections stored_sets stored_skipped
    stored_treebank_scores stored_verbs t_score test_score treebank_decisions treebank_evaluation unseen_in_corpus
    valdsl_format verb_evaluation verb_frames verb_scores with_gold_status with_labels without_label
"""
_LIST_CATALOG = """
    select name, type, sql, comment
    from (
        select database_name, schema_name, table_name as name, 'table' as type, sql, comment from duckdb_tables()
        union all
        select database_name, schema_name, view_name, 'view', sql, comment from duckdb_views() where not internal
    )
    where database_name = current_database() and schema_name = 'main'
"""
_LIST_RUNS_WITHOUT_ENTRIES = """
    select run, set_id from stored_runs anti join stored_schemata using (run) anti join stored_head_counts using (run)
"""
_VIEW_DEFINITION = re.compile(r'CREATE VIEW ((?:"[^"]*"|[^"])+?) AS (.*?);?\s*', re.DOTALL)


class StoredFormat(NamedTuple):
    """The row of the table `valdsl_format`."""

    version: int
    sql_digest: str


def get_current_format() -> StoredFormat:
    return StoredFormat(len(MIGRATIONS) + 1, schema.compute_sql_digest())


def read_format(connection: DuckDBPyConnection, path: Path) -> StoredFormat | None:
    """Return the file's format, or None for an empty database, which a killed first run may leave.

    Raise DataError for a database of another program or of a newer release.
    """
    with translate_errors(path):
        try:
            rows = connection.execute("select format_version, sql_digest from valdsl_format").fetchall()
        except (duckdb.CatalogException, duckdb.BinderException):
            rows = []
        if not rows:
            if connection.execute("from information_schema.tables limit 1").fetchall():
                raise DataError(FOREIGN_FILE_MESSAGE, path)
            return None
    stored_format, version = StoredFormat(*rows[0]), get_current_format().version
    if stored_format.version > version:
        raise DataError(
            f"written by a newer valdsl (format {stored_format.version}, not {version}); upgrade valdsl", path
        )
    return stored_format


def upgrade_schema(connection: DuckDBPyConnection, stored_format: StoredFormat | None) -> list[str]:
    """Migrate the tables and install the current schema, in the caller's transaction. Return notices for the user."""
    if stored_format == get_current_format():
        return []
    notices = []
    if stored_format:
        notices = _rename_user_relations(connection)
        for migrate in MIGRATIONS[stored_format.version - 1 :]:
            migrate(connection)
    connection.execute(schema.build_install_script())
    for run, set_id in connection.execute(_LIST_RUNS_WITHOUT_ENTRIES).fetchall():
        schema.run_steps(connection, "entries", run=run, set_id=set_id, verbs=None)
    connection.execute("delete from valdsl_format; insert into valdsl_format values (?, ?)", get_current_format())
    return notices


def _rename_user_relations(connection: DuckDBPyConnection) -> list[str]:
    """Rename each table or view of the user whose name valdsl now uses, and redirect the user's views to it."""
    catalog = connection.execute(_LIST_CATALOG).fetchall()
    reserved_names = {name for name, type_ in schema.get_object_types().items() if type_ in ("table", "view")}
    used_names = reserved_names | {name.lower() for name, *_ in catalog}
    user_relations = [
        (name, type_)
        for name, type_, _, comment in catalog
        if comment != schema.OWNER_COMMENT and not (name in reserved_names and name in _UNMARKED_NAMES.split())
    ]
    new_names, notices = {}, []
    for name, type_ in sorted(user_relations):
        if name.lower() in reserved_names:
            candidates = (f"user_{name.lower()}{f'_{number}' if number > 1 else ''}" for number in count(1))
            new_names[name] = next(candidate for candidate in candidates if candidate not in used_names)
            connection.execute(f"alter {type_} {name} rename to {new_names[name]}")
            notices.append(f"Your {type_} `{name}` is now `{new_names[name]}`: this release of valdsl uses its name.")
    if new_names:
        _redirect_views(connection, {new_names.get(name, name) for name, _ in user_relations}, new_names)
    return notices


def _redirect_views(connection: DuckDBPyConnection, view_names: set[str], new_names: dict[str, str]) -> None:
    """Wrap each of `view_names` that mentions a renamed relation in CTEs that bind the old name to the new one."""
    definitions = {}
    for name, type_, definition, _ in connection.execute(_LIST_CATALOG).fetchall():
        if name in view_names and type_ == "view" and (match := _VIEW_DEFINITION.fullmatch(definition)):
            signature, query = match.groups()
            ctes = [
                f"{old_name} as (from {new_name})"
                for old_name, new_name in new_names.items()
                if new_name != name and re.search(rf"\b{old_name}\b", query, re.IGNORECASE)
            ]
            if ctes:
                definitions[name] = f"create or replace view {signature} as with {', '.join(ctes)} from ({query})"
    for definition in definitions.values():
        connection.execute(definition)
