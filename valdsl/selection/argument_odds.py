"""`argument_odds`: classify each dependent by its log odds, and form frames from the arguments."""

from valdsl.dsl.settings import Option
from valdsl.selection.base import CONFIDENCE, SelectionContext, SelectionMethod, create_rate_option

_WEIGHT_OPTIONS = {
    "association": Option(0.8, 0, 100),
    "share": Option(2.5, 0, 100),
    "phrase": Option(1.5, 0, 100),
    "fronted": Option(1, -100, 100),
    "repeated": Option(1, -100, 100),
    "partner": Option(0.2, 0, 1),
    "smoothing": Option(1, 1e-6, 1e6),
}
_TEST_OPTIONS = {"miscue": create_rate_option(0.005), "confidence": CONFIDENCE}
_RUN_STATE_QUERY = "select set_id, exists (from odds_verbs where run = $1) from stored_runs where run = $1"


def list_dependent_classes(context: SelectionContext) -> None:
    """Group the temporary table `odds_dependents`, whose ids `odds_names` resolves, into `dependent_classes`."""
    context.define_stem_macro()
    context.run_step("list_dependent_classes", run=context.run)


def compute_log_odds(context: SelectionContext) -> None:
    """Create the view `dependent_log_odds` from `dependent_classes` and the run's stored counts."""
    weights = {name: float(context.method.options[name]) for name in _WEIGHT_OPTIONS}
    context.run_step("score_phrases", run=context.run, phrase=weights.pop("phrase"))
    context.run_step("score_classes", run=context.run, **weights)
    context.run_step("score_dependents")


def select_frames(context: SelectionContext) -> None:
    connection, run = context.connection, context.run
    [(set_id, has_counts)] = connection.execute(_RUN_STATE_QUERY, [run]).fetchall()
    context.validate_inputs()
    if not has_counts:  # calls with different options share the counts
        context.run_step("list_dependents", set_id=set_id)
        context.run_step("list_names", set_id=set_id)
        list_dependent_classes(context)
        for step in ("count_verbs", "count_pairs", "count_labels", "count_phrases"):
            context.run_step(step, run=run)
    compute_log_odds(context)
    test_options = {name: context.method.options[name] for name in _TEST_OPTIONS}
    context.run_step("select_frames", run=run, statistic=context.statistic, **test_options)


METHOD = SelectionMethod("argument_odds", _WEIGHT_OPTIONS | _TEST_OPTIONS, select_frames)
