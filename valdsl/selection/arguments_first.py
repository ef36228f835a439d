"""`arguments_first`: test each label of a verb, and then the frames that the accepted labels form."""

from valdsl.selection.base import CONFIDENCE, SelectionContext, SelectionMethod, create_rate_option


def select_frames(context: SelectionContext) -> None:
    context.run_step("test_labels", run=context.run, statistic=context.statistic)
    context.run_step("test_frames", run=context.run, statistic=context.statistic)


METHOD = SelectionMethod(
    "arguments_first",
    {
        "confidence": CONFIDENCE,
        "miscue": create_rate_option(0.01),
        "share": create_rate_option(0.1),
        "empty": create_rate_option(0.25),
    },
    select_frames,
)
