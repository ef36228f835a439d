"""The `SelectionMethod` interface, and the context in which a method runs.

Commands that only load rules import every method for its options. To keep their start-up short, the database package
is imported when a step runs, and so are a method's own large libraries.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from valdsl.dsl.settings import Method, Option, Settings, Value, create_method
from valdsl.util.errors import UsageError

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

CONFIDENCE = Option(0.99, 0.5, 1 - 1e-12)

_INPUTS_QUERY = """
    select
        not exists (from stored_frames where stored_frames.set_id = stored_runs.set_id and frame != '<empty>')
            or exists (from stored_arguments where set_id = (select set_id from stored_runs where run = $1) limit 1),
        (
            select min(value) from maps
            where run = $1 and map = 'prior' and (try_cast(value as double) between 0 and 1) is not true
        )
    from stored_runs where run = $1
"""


def create_rate_option(default: float, words: tuple[str, ...] = ()) -> Option:
    """Return an option that takes a probability other than 0 and 1, or one of `words`."""
    return Option(default, 1e-12, 1 - 1e-12, words)


@dataclass(frozen=True)
class SelectionContext:
    """One use of a method in a run. `statistic` is the name under which its verdicts are stored."""

    connection: DuckDBPyConnection
    run: str
    statistic: str
    method: Method
    completed_stages: set[str] = field(default_factory=set)  # shared by a run's methods, to reuse temporary tables

    def run_step(self, step: str, **parameters: object) -> DuckDBPyConnection:
        """Execute sql/selection/METHOD/`step`.sql."""
        from valdsl.database.schema import run_step

        return run_step(self.connection, f"selection/{self.method.name}/{step}", **parameters)

    def run_steps(self, *steps: str, **parameters: object) -> None:
        """Execute `steps` in order. Each may use `parameters` and those of `fetch_parameters`."""
        values = self.fetch_parameters() | parameters
        for step in steps:
            self.run_step(step, **values)

    def keep_join_order(self) -> AbstractContextManager[None]:
        """Return a context manager in which the steps' joins run in the order in which they are written."""
        from valdsl.database.planner import keep_join_order

        return keep_join_order(self.connection)

    def fetch_parameters(self) -> dict[str, object]:
        """Return the values of $run, $set_id, $statistic and the method's options."""
        [(set_id,)] = self.connection.execute("select set_id from stored_runs where run = ?", [self.run]).fetchall()
        return {"run": self.run, "set_id": set_id, "statistic": self.statistic, **self.method.options}

    def validate_inputs(self) -> None:
        """Raise `UsageError` unless the run has recorded its dependents, and its `map prior` gives probabilities."""
        [(has_dependents, invalid_prior)] = self.connection.execute(_INPUTS_QUERY, [self.run]).fetchall()
        if not has_dependents:
            raise UsageError(
                f"`{self.statistic}` needs the verbs' dependents, and there are none; do the rules say `record frames`?"
            )
        if invalid_prior is not None:
            raise UsageError(f'`map prior` gives "{invalid_prior}", and a prior is a number from 0 to 1')

    def fetch_table(self, step: str, **parameters: object) -> pa.Table:
        """Return the rows of the query sql/selection/METHOD/`step`.sql."""
        from valdsl.database.schema import fetch_step_table

        return fetch_step_table(self.connection, f"selection/{self.method.name}/{step}", **parameters)

    def insert_table(self, table: str, rows: pa.Table) -> None:
        """Append `rows` to `table`, with the run's name as their first column."""
        from valdsl.database.bulk_insert import insert_table

        insert_table(self.connection, table, self.run, rows)

    def define_stem_macro(self) -> None:
        """Define the temporary macro `get_stem(verb)`, which is equal for aspect partners.

        The first line of `map stem` that changes the unaccented verb gives the stem. The patterns are inlined as
        constants, because DuckDB would recompile a pattern from a table for every verb.
        """
        from duckdb import ConstantExpression as Constant

        query = "select '^(?:' || pattern || ')$', value from maps where run = ? and map = 'stem' order by position"
        unaccented = "strip_accents(verb)"
        stems = [
            f"nullif(regexp_replace({unaccented}, {Constant(pattern)}, {Constant(value)}), {unaccented})"
            for pattern, value in self.connection.execute(query, [self.run]).fetchall()
        ]
        arguments = ", ".join([*stems, "verb"])
        self.connection.execute(f"create or replace temp macro get_stem(verb) as coalesce({arguments})")


@dataclass(frozen=True)
class SelectionMethod:
    """A method that `select` and `compare` can name. It has either `select_frames` or `compute_critical_score`."""

    name: str
    options: Mapping[str, Option]  # in the order of positional arguments
    # Fills the relation `selected_by_NAME` (run, verb, frame, count, score, accepted). A relation that keeps the rows
    # of several calls in one run also has the column `statistic`.
    select_frames: Callable[[SelectionContext], None] | None = None
    # For a hypothesis test, which the SQL macro `test_score` scores: returns the minimum accepted score.
    compute_critical_score: Callable[[Mapping[str, Value]], float] | None = None

    def create_call(self, **arguments: Value) -> Method:
        """Return a call of this method, with defaults for the options that are not in `arguments`."""
        return create_method(self.name, self.options, arguments)


def assign_method_names(settings: Settings) -> dict[str, Method]:
    """Return the selected method, then the compared ones, by statistic name.

    A second call of a method is named by the options that differ from the first call's.
    """
    methods: dict[str, Method] = {}
    for method in (settings.select, *settings.compare, *_list_implied_methods(settings)):
        if method.name not in methods:
            methods[method.name] = method
        elif method not in methods.values():
            first_options = methods[method.name].options
            differences = (f"{key} = {value}" for key, value in method.options.items() if value != first_options[key])
            methods[f"{method.name}({', '.join(differences)})"] = method
    return methods


def _list_implied_methods(settings: Settings) -> list[Method]:
    """`pretrained` judges no single dependent, so `each_argument` needs `argument_odds` even if `compare` omits it."""
    from valdsl.selection.argument_odds import METHOD  # that module imports this one

    names = {method.name for method in (settings.select, *settings.compare)}
    is_needed = settings.annotate.name == "each_argument" and "pretrained" in names and METHOD.name not in names
    return [METHOD.create_call()] if is_needed else []


def get_annotating_statistic(settings: Settings) -> str:
    """Return the statistic by which `annotate` decides: under `each_argument`, the first `argument_odds`."""
    methods = assign_method_names(settings)
    if settings.annotate.name == "each_argument" and "argument_odds" in methods:
        return "argument_odds"
    return next(iter(methods))
