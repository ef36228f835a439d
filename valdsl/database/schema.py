"""The shipped SQL: the tables, macros and views of a results file, and the steps that fill its tables."""

import hashlib
import re
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from duckdb import DuckDBPyConnection

from valdsl.util.resources import SQL_DIRECTORY

OWNER_COMMENT = "valdsl"  # distinguishes valdsl's catalog objects from the user's

_CREATE_TABLE = re.compile(r"create table if not exists (\w+)")
_CREATE_TABLE_MACRO = re.compile(r"create or replace macro \w+\([^)]*\) as table\b")
_MACRO_WITH_CTES = re.compile(r"(create or replace macro \w+\(([^)]*)\) as table)\s+(with\b.*);\s*", re.DOTALL)
_SQL_TOKEN = re.compile(r"'[^']*'|--.*|\w+")


def run_step(connection: DuckDBPyConnection, step: str, **parameters: object) -> DuckDBPyConnection:
    """Execute `step`, the path of a file below sql/ without its suffix, with the `parameters` that it uses."""
    return _execute_script(connection, read_step(step), parameters)


def run_steps(connection: DuckDBPyConnection, directory: str, **parameters: object) -> None:
    """Execute the files below sql/`directory` in the order of their paths, each with the `parameters` that it uses."""
    for script in _read_directory(directory).values():
        _execute_script(connection, script, parameters)


def _execute_script(connection: DuckDBPyConnection, script: str, parameters: dict[str, object]) -> DuckDBPyConnection:
    names = re.findall(r"\$(\w+)", re.sub("--.*", "", script))
    return connection.execute(script, {name: parameters[name] for name in names})


def fetch_step_table(connection: DuckDBPyConnection, step: str, **parameters: object) -> Any:
    """Return the rows of the query `step` as an Arrow table."""
    return connection.sql(read_step(step), params=parameters).to_arrow_table()


def list_tables(file_stem: str) -> list[str]:
    """Return the tables that sql/tables/`file_stem`.sql creates."""
    return _CREATE_TABLE.findall(_read_directory("tables")[file_stem])


def list_run_views(connection: DuckDBPyConnection) -> list[str]:
    """Return valdsl's views that have a `run` column."""
    rows = connection.execute("select table_name from duckdb_columns() where column_name = 'run'").fetchall()
    return sorted({name for (name,) in rows} & set(_read_directory("views")))


def get_object_types() -> dict[str, str]:
    """Return the name of each catalog object that valdsl installs, with its type as `comment on` spells it."""
    object_types = {table: "table" for file_stem in _read_directory("tables") for table in list_tables(file_stem)}
    object_types |= dict.fromkeys(_read_directory("views"), "view")
    for name, definition in _read_directory("macros").items():
        object_types[name] = "macro table" if _CREATE_TABLE_MACRO.search(definition) else "macro"
    return object_types


@cache
def build_install_script() -> str:
    """Return the SQL that creates any missing table, and replaces every macro and view in dependency order."""
    definitions = _read_directory("macros") | _read_directory("views")
    dependencies = {
        name: sorted(_find_references(definition) & set(definitions) - {name})
        for name, definition in definitions.items()
    }
    return "\n".join(
        [
            *_read_directory("tables").values(),
            *(_defer_macro_parsing(definitions[name]) for name in TopologicalSorter(dependencies).static_order()),
            *(f"comment on {type_} {name} is '{OWNER_COMMENT}';" for name, type_ in get_object_types().items()),
        ]
    )


def compute_sql_digest(*directories: str) -> str:
    """Return a hash of the install script, and of the steps below each of the `directories` of sql/."""
    steps = [script for directory in directories for script in _read_directory(directory).values()]
    return hashlib.sha256("".join([build_install_script(), *steps]).encode()).hexdigest()


def _defer_macro_parsing(definition: str) -> str:
    """Return `definition` with its body wrapped in `query()` if it is a table macro with CTEs, else unchanged.

    DuckDB 1.4.0 loses the CTEs of a table macro that a later version has serialized, but parses the string argument
    of `query()` itself. The parameters of such a macro must be constant strings.
    """
    macro = _MACRO_WITH_CTES.search(definition)
    if not macro:
        return definition
    signature, parameter_list, body = macro.groups()
    parameters = {name.strip() for name in parameter_list.split(",")}

    def quote_token(token: re.Match[str]) -> str:
        if token[0] in parameters:  # interpolated as an escaped string literal; chr(39) is the apostrophe
            return f"''' || replace({token[0]}, chr(39), chr(39) || chr(39)) || '''"
        return "" if token[0].startswith("--") else token[0].replace("'", "''")

    return f"{signature} from query('{_SQL_TOKEN.sub(quote_token, body)}');\n"


def _find_references(definition: str) -> set[str]:
    """Return the names that `definition` calls or selects from."""
    return set(re.findall(r"(?<=from )\w+|(?<=join )\w+|\w+(?=\()", re.sub("--.*", "", definition)))


@cache
def read_step(step: str) -> str:
    return (SQL_DIRECTORY / f"{step}.sql").read_text("utf-8")


@cache
def _read_directory(directory: str) -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in sorted((SQL_DIRECTORY / directory).rglob("*.sql"))}
