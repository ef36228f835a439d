"""The four tests on a verb's contingency table. They share one SQL pass, and only they support `inherit`."""

import math
from collections.abc import Mapping
from statistics import NormalDist

from valdsl.dsl.settings import Method, Option, Signatures, Value
from valdsl.selection.base import CONFIDENCE, SelectionMethod, create_rate_option

_DIRECTED_OPTIONS = {
    "confidence": CONFIDENCE,
    "direction": Option("reject_rare", words=("reject_rare", "accept_frequent")),
}


def _get_threshold(options: Mapping[str, Value]) -> float:
    return float(options["threshold"])


def _compute_critical_log_tail(options: Mapping[str, Value]) -> float:
    return -math.log10(1 - float(options["confidence"]))


def _compute_critical_t(options: Mapping[str, Value]) -> float:
    return _get_sign(options) * NormalDist().inv_cdf(float(options["confidence"]))


def _compute_critical_g2(options: Mapping[str, Value]) -> float:
    """Chi-square with one degree of freedom is a squared standard normal."""
    return _get_sign(options) * NormalDist().inv_cdf((1 - float(options["confidence"])) / 2) ** 2


def _get_sign(options: Mapping[str, Value]) -> int:
    return -1 if options["direction"] == "reject_rare" else 1


BINOMIAL = SelectionMethod(
    "binomial",
    {"miscue": create_rate_option(2**-7, words=("by_frame", "by_label")), "confidence": CONFIDENCE},
    compute_critical_score=_compute_critical_log_tail,
)
METHODS = (
    SelectionMethod("mle", {"threshold": Option(0.01, 0, 1)}, compute_critical_score=_get_threshold),
    BINOMIAL,
    SelectionMethod("t_test", _DIRECTED_OPTIONS, compute_critical_score=_compute_critical_t),
    SelectionMethod("likelihood_ratio", _DIRECTED_OPTIONS, compute_critical_score=_compute_critical_g2),
)

INHERITANCE_OPTIONS: Signatures = {"random": {"seed": Option(1, 0, 2**31)}, "frequency": {}, "entropy": {}}


def get_miscue_grouping(method: Method) -> str | None:
    """Return `frame` or `label` if `method` estimates its miscue rates, otherwise None."""
    miscue = method.options.get("miscue")
    return miscue.removeprefix("by_") if isinstance(miscue, str) else None
