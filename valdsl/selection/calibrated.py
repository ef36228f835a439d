"""`calibrated`: correct the estimates of `pretrained` with what partial dictionaries say about similar verbs."""

from dataclasses import replace

from valdsl.dsl.settings import Option
from valdsl.selection import pretrained
from valdsl.selection.base import SelectionContext, SelectionMethod

_LABEL_BOOST = 0.15  # small, because the calibrated probability of a frame already reflects those of its labels


def select_frames(context: SelectionContext) -> None:
    from valdsl.selection.calibration_model import calibrate_logits  # imports NumPy and Arrow

    options = context.method.options
    pretrained_call = pretrained.METHOD.create_call(threshold=options["threshold"], empty=options["empty"])
    pretrained_context = replace(context, method=pretrained_call)
    pretrained.estimate_logits(pretrained_context, store_features=True)
    calibrate_logits(context, pretrained_context)
    context.run_steps("replace_estimates", "store_probabilities")
    pretrained.accept_frames(pretrained_context, _LABEL_BOOST)
    context.connection.execute("create or replace temp view selected_by_calibrated as from selected_by_pretrained")


METHOD = SelectionMethod(
    "calibrated",
    {"threshold": Option(0.28, 0, 1), "empty": Option(0.3, 0, 1), "trees": Option(0, 0, 5000)},
    select_frames,
)
