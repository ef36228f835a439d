"""The rules' comparisons and rewrites, applied to arrays of strings."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.dsl.grammar import Rewrites
from valdsl.dsl.syntax import Compare
from valdsl.util.arrays import Array


def apply_rewrites(strings: Any, rewrites: Rewrites) -> Any:
    for pattern, replacement in rewrites:
        strings = pc.replace_substring_regex(strings, pattern, replacement)
    return strings


def classify_literals(compares: list[Compare]) -> tuple[Any, Array, Array]:
    """Return the literals in `compares`, their classes, and for each comparison and class whether it lists them.

    Literals that the same comparisons list have one class. The last element of the classes is for all other strings.
    """
    comparisons_by_literal: dict[str, list[int]] = {}
    for index, compare in enumerate(compares):
        for value in compare.values:
            comparisons_by_literal.setdefault(value, []).append(index)
    classes: dict[tuple[int, ...], int] = {}
    ids = [classes.setdefault(tuple(tests), len(classes)) for tests in (*comparisons_by_literal.values(), [])]
    memberships = np.zeros((len(compares), len(classes)), bool)
    for tests, literal_class in classes.items():
        memberships[tests, literal_class] = True
    return pa.array(comparisons_by_literal, pa.string()), np.array(ids, np.int64), memberships


def evaluate_comparison(strings: Any, compare: Compare) -> Array:
    if compare.regex is None:
        results = pc.is_in(strings, pa.array(compare.values, pa.string()))
    else:
        results = pc.match_substring_regex(strings, f"^(?:{compare.regex})$")
    return results.to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]
