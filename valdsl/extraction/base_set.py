"""The stored observations that an incremental run starts from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pyarrow as pa

from valdsl.util.arrays import Array


@dataclass(frozen=True)
class BaseSet:
    """A set of the same grammar on an earlier state of the corpus. The default is empty, which gives a full run.

    Its rows stay as they are, and so do its ids. No result may therefore depend on the order of ids.
    """

    set_id: int | None = None
    documents: Sequence[tuple[int, str]] = ()  # ids and names
    texts: dict[str, pa.Array] = field(default_factory=dict)  # of each vocabulary by id; null for an unused id
    shard_keys: frozenset[int] = frozenset()
    example_digests: Array = field(default_factory=lambda: np.zeros(0, np.uint64))

    def assign_document_ids(self, names: Sequence[str]) -> Array:
        """Return the id of each of the documents `names`: its stored one, or a new one."""
        stored_ids = defaultdict(list)
        for document_id, name in sorted(self.documents, reverse=True):
            stored_ids[name].append(document_id)
        new_ids = count(max(self.documents, default=(-1,))[0] + 1)
        return np.array([ids.pop() if (ids := stored_ids.get(name)) else next(new_ids) for name in names], np.int32)
