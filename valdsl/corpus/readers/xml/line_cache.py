"""A cache of the decoded lines of XML tokens. It holds no Python objects, whose lookup is bound by memory latency."""

from array import array
from collections.abc import Callable
from itertools import repeat

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128_digest

from valdsl.util.arrays import IndexArray, factorize_keys, view_slices

_SLOT_COUNT = 1 << 21
_MAX_TEXT_BYTES = 128 << 20


class LineCache:
    """A direct-mapped hash table. One half of a token's 128-bit hash selects the slot, and the other verifies it."""

    def __init__(self) -> None:
        self._reset_tables()

    def _reset_tables(self) -> None:
        self._slots = np.zeros((_SLOT_COUNT, 2), np.int64)  # the verifying half, and the index of the line
        self._text, self._offsets = bytearray(), array("i", [0])

    def get_lines(self, tokens: list[bytes], seed: int, decode: Callable[[IndexArray], pa.Array]) -> pa.Array:
        """Return the line of each of `tokens`. `decode` gets the indices of those not yet cached under `seed`."""
        if len(self._text) > _MAX_TEXT_BYTES or len(self._offsets) > _SLOT_COUNT:
            self._reset_tables()
        hashes = np.frombuffer(b"".join(map(xxh3_128_digest, tokens, repeat(seed))), np.int64).reshape(-1, 2)
        slot_indices = hashes[:, 0] & (_SLOT_COUNT - 1)
        entries = self._slots.take(slot_indices, axis=0)
        if len(missing := np.flatnonzero(entries[:, 0] != hashes[:, 1])):
            new_ids, representatives = factorize_keys(hashes[missing])
            entries[missing, 0], entries[missing, 1] = hashes[missing, 1], len(self._offsets) - 1 + new_ids
            self._append_lines(decode(missing[representatives]))
            self._slots[slot_indices[missing]] = entries[missing]
        lines = view_slices(np.frombuffer(self._text, np.uint8), np.frombuffer(self._offsets, np.int32), pa.binary())
        return lines.take(entries[:, 1])

    def _append_lines(self, lines: pa.Array) -> None:
        """`lines` must not be a slice."""
        _, offset_buffer, text = lines.buffers()
        ends = np.frombuffer(offset_buffer, np.int32, len(lines) + 1)[1:]
        self._offsets.frombytes((ends + len(self._text)).tobytes())
        self._text += memoryview(text)[: ends[-1]]
