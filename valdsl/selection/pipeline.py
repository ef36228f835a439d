"""Store a run's selection parameters, and run its methods."""

from duckdb import DuckDBPyConnection

from valdsl.database.bulk_insert import insert_rows
from valdsl.database.schema import run_step
from valdsl.dsl.settings import Method, Settings
from valdsl.selection import SELECTION_METHODS
from valdsl.selection.base import SelectionContext, assign_method_names
from valdsl.selection.hypothesis_tests import get_miscue_grouping


def store_parameters(connection: DuckDBPyConnection, run: str, settings: Settings, token_count: int) -> None:
    """Fill the tables `methods`, `method_options`, `cutoffs` and `maps`, which the SQL steps read."""
    method_rows, option_rows = [], []
    for index, (statistic, method) in enumerate(assign_method_names(settings).items()):
        compute_critical_score = SELECTION_METHODS[method.name].compute_critical_score
        critical_score = compute_critical_score(method.options) if compute_critical_score else None
        grouping = get_miscue_grouping(method)
        miscue = None if grouping else method.options.get("miscue")
        method_rows.append((statistic, method.name, index == 0, index, critical_score, miscue, grouping))
        option_rows += [
            (statistic, option, *((None, value) if isinstance(value, str) else (float(value), None)))
            for option, value in method.options.items()
        ]
    cutoffs = dict.fromkeys(
        cutoff.resolve_counts(token_count) for cutoff in (settings.cutoff, *settings.compare_cutoffs)
    )
    map_rows = [(name, index, *line) for name, lines in settings.maps.items() for index, line in enumerate(lines)]
    insert_rows(connection, "methods", run, method_rows)
    insert_rows(connection, "method_options", run, option_rows)
    insert_rows(connection, "cutoffs", run, [(cutoff_id, *counts) for cutoff_id, counts in enumerate(cutoffs)])
    insert_rows(connection, "maps", run, map_rows)


def run_selection(
    connection: DuckDBPyConnection, run: str, set_id: int, settings: Settings, is_copied: bool = False
) -> None:
    """Fill `stored_selections` for all methods. If `is_copied`, the selected one's come from `copy_verdicts`."""
    methods = assign_method_names(settings)
    if estimates_miscues := any(map(get_miscue_grouping, methods.values())):
        run_step(connection, "selection/hypothesis_tests/estimate_miscues", run=run)
    if any(SELECTION_METHODS[method.name].compute_critical_score for method in methods.values()):
        if settings.inherit:
            _run_inheritance(connection, run, settings.inherit, estimates_miscues)
        else:
            run_step(connection, "selection/hypothesis_tests/select_frames", run=run, set_id=set_id)
    completed_stages: set[str] = set()
    for statistic, method in methods.items():
        if select_frames := SELECTION_METHODS[method.name].select_frames:
            context = SelectionContext(connection, run, statistic, method, completed_stages)
            if is_copied and method == settings.select:
                context.run_steps("restore_verdicts", "restore_labels")
                store_verdicts(context, "restored_verdicts")
            else:
                select_frames(context)
                store_verdicts(context, f"selected_by_{method.name}")


def store_verdicts(context: SelectionContext, relation: str) -> None:
    """Apply the cutoffs to the method's verdicts in `relation`, and append them to `stored_selections`."""
    context.connection.execute(  # the union adds the column `statistic` if the relation lacks it
        f"create or replace temp view method_verdicts as from {relation}"
        " union all by name select null::varchar as statistic where false"
    )
    run_step(context.connection, "selection/apply_cutoffs", **context.fetch_parameters())


def _run_inheritance(connection: DuckDBPyConnection, run: str, strategy: Method, estimates_miscues: bool) -> None:
    """Run each test at each cutoff, from the longest frames down. A rejected frame's count goes to a direct subset."""
    seed = int(strategy.options["seed"]) if strategy.name == "random" else None
    run_step(connection, "selection/inheritance/list_configs", run=run)
    run_step(connection, "selection/inheritance/list_observed", run=run)
    run_step(connection, "selection/inheritance/list_verbs", run=run, seed=seed)
    heir_steps = ("count_labels", "define_ranked_heirs") if seed is None else ("define_random_heirs",)
    for step in ("define_miscue_estimates", "define_round_test", *heir_steps):
        run_step(connection, f"selection/inheritance/{step}")
    heirs = strategy.name if seed is None else seed
    run_step(connection, "selection/inheritance/run_rounds", heirs=heirs, estimates_miscues=estimates_miscues)
