"""The sets of value tuples by which agreement is checked. A reading allows the tuples that have its values."""

from itertools import product
from math import prod

import numpy as np

from valdsl.util.arrays import Array, pack_bits

# A rule's agreements span one space of value tuples. A view lists its attributes, and which of them bind an item.
View = tuple[tuple[str, bool], ...]


def build_tuple_sets(views: list[View], values: dict[str, list[str]]) -> tuple[Array, list[int]]:
    """Return the empty set and then, for each view, a set for each combination of bound values; and the views' offsets.

    Combinations are in row-major order. An attribute's first value stands for a missing one, which allows any value.
    """
    width = max((-(-prod(len(values[name]) for name, _ in view) // 64) for view in views), default=0)
    parts = [np.zeros((1, width), np.int64)]
    for view in views:
        space = np.array(list(product(*(range(len(values[name])) for name, _ in view))))
        sets = pack_bits(np.ones((1, len(space)), bool), width)
        for column, (name, binds) in zip(space.T, view, strict=True):
            if binds:
                value_ids = np.arange(-1, len(values[name]))[:, None]
                sets = (sets[:, None] & pack_bits((value_ids == column) | (value_ids < 0), width)).reshape(-1, width)
        parts.append(sets)
    return np.concatenate(parts), np.cumsum([len(part) for part in parts[:-1]]).tolist()
