"""`pretrained`: score each verb's labels, and then its frames, with two small networks whose weights are shipped.

benchmarks/fit_weights.py fits the weights with the same steps.
"""

from collections.abc import Sequence

from valdsl.dsl.settings import Option
from valdsl.selection.base import SelectionContext, SelectionMethod
from valdsl.selection.network import apply_network, read_networks
from valdsl.util.resources import SQL_DIRECTORY

WEIGHTS_PATH = SQL_DIRECTORY / "selection" / "pretrained" / "weights.tsv"
FOLD_COUNT = 5


def compute_label_features(context: SelectionContext) -> None:
    """Create the temporary views `label_features` and `label_indicators`."""
    context.validate_inputs()
    context.define_stem_macro()
    context.run_steps(
        "define_macros",
        "list_verbs",
        "list_labels",
        "count_dependents",
        "list_notes",
        "count_labels",
        "compute_label_means",
        "sum_labels",
        "count_heads",
        "list_heads",
        "compute_pair_features",
        "compute_label_features",
        "list_label_indicators",
    )


def compute_frame_features(context: SelectionContext) -> None:
    """Create the temporary view `frame_features`, given the labels' `network_logits`."""
    context.run_steps(
        "correct_logits",
        "list_arguments",
        "sum_arguments",
        "mask_frames",
        "list_adjuncts",
        "list_removals",
        "count_uses",
        "list_subframes",
        "list_candidates",
        "list_members",
        "name_frames",
        "compute_frame_features",
    )


def estimate_logits(context: SelectionContext, store_features: bool = False) -> None:
    """Create the temporary tables `label_estimates` and `frame_estimates`.

    With `store_features`, later queries read `frame_features` from a table.
    """
    networks = read_networks(WEIGHTS_PATH)
    with context.keep_join_order():
        if METHOD.name not in context.completed_stages:  # the features depend on no option
            compute_label_features(context)
            apply_network(context, "label", networks["label"])
            compute_frame_features(context)
            if store_features:
                context.run_step("store_frame_features")
            context.completed_stages.add(METHOD.name)
        context.run_steps("list_frame_indicators")
        apply_network(context, "frame", networks["frame"])
    context.run_steps("list_estimates")


def accept_frames(context: SelectionContext, label_boost: float = 0.45) -> None:
    """Create `selected_by_pretrained` from the estimates. `label_boost` favors the best frame of a likely label."""
    with context.keep_join_order():
        steps = ("score_candidates", "number_frames", "select_frames", "list_verdicts", "store_labels")
        context.run_steps(*steps, label_boost=label_boost)


def assign_folds(context: SelectionContext) -> None:
    """Create the temporary table `verb_folds`."""
    context.run_step("assign_folds", fold_count=FOLD_COUNT)


def list_examples(context: SelectionContext, name: str, dictionaries: Sequence[str], subframe_weight: float) -> None:
    """Create `model_examples` for the network `name`: frames from the first dictionary, or labels from the last."""
    measure, ordered = ("frames", dictionaries) if name == "frame" else ("arguments", dictionaries[::-1])
    context.run_steps(f"list_{name}_claims")
    context.run_step("list_targets", run=context.run, measure=measure, dictionaries=ordered)
    context.run_step("list_examples", run=context.run, subframe_weight=subframe_weight)


def select_frames(context: SelectionContext) -> None:
    estimate_logits(context)
    accept_frames(context)


METHOD = SelectionMethod(
    "pretrained",
    {
        "threshold": Option(0.28, 0, 1),
        "empty": Option(0.8, 0, 1),
        "subframes": Option("keep", words=("keep", "drop")),
    },
    select_frames,
)
