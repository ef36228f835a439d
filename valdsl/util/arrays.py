"""Vectorized operations that NumPy and Arrow lack: encodings, runs, and spans of a byte buffer as Arrow strings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]
IndexArray = NDArray[Any]
ByteArray = NDArray[np.uint8]
Int32Array = NDArray[np.int32]
BoolArray = NDArray[np.bool_]

BYTE_MASKS = np.array([256**byte_count - 1 for byte_count in range(9)], np.uint64)
_SLOTS_PER_ID = 4  # a power of two


def dictionary_encode(values: pa.Array) -> tuple[pa.Array, Int32Array]:
    """Return the distinct `values` in order of first occurrence, and each value's index among them."""
    encoded = values.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def compact_indices(indices: IndexArray, index_count: int) -> tuple[IndexArray, IndexArray]:
    """Return the distinct `indices` in ascending order, and the index of each among them."""
    is_used = np.zeros(index_count, np.bool_)
    is_used[indices] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1).take(indices)


def compact_ids(texts: pa.StringArray, indices: Array) -> tuple[pa.StringArray, Array]:
    """Return those of `texts` that `indices` refer to, and the indices among them."""
    used_indices, ids = compact_indices(indices, len(texts))
    return texts.take(used_indices), ids


def compute_offsets(lengths: NDArray[Any] | Sequence[int]) -> Int32Array:
    """Return the start offset of each of the consecutive spans with `lengths`, followed by the end of the last."""
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    return starts


def factorize_keys(keys: Array) -> tuple[Array, Array]:
    """Return a dense ID for each key, and for each ID the index of one such key. Hashing is faster than sorting."""
    if keys.ndim == 1:
        array = pa.array(keys)
    else:
        rows = np.ascontiguousarray(keys)
        array = pa.FixedSizeBinaryArray.from_buffers(
            pa.binary(rows.shape[1] * rows.itemsize), len(rows), [None, pa.py_buffer(rows)]
        )
    values, ids = dictionary_encode(array)
    representatives = np.empty(len(values), np.int32)
    representatives[ids] = np.arange(len(ids), dtype=np.int32)
    return ids, representatives


def expand_runs(counts: Array) -> tuple[Array, Array]:
    """For consecutive runs of lengths `counts`, return each element's run index and its offset in that run."""
    runs = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return runs, np.arange(len(runs), dtype=np.int32) - compute_offsets(counts).take(runs)


def concatenate_ranges(starts: Array | Sequence[int], lengths: Array | Sequence[int]) -> Int32Array:
    """Return the integers of the ranges with `starts` and `lengths`, one range after another."""
    offsets = compute_offsets(lengths)
    values = np.repeat(np.asarray(starts, np.int32) - offsets[:-1], lengths)
    values += np.arange(len(values), dtype=np.int32)
    return values


def pack_bits(flags: Array, width: int) -> Array:
    """Pack each row of `flags` into `width` 64-bit integers."""
    packed = np.zeros((len(flags), 8 * width), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(np.ascontiguousarray(flags), axis=1, bitorder="little")
    return packed.view(np.int64)


def mix_bits(values: Array) -> Array:
    """Return SplitMix64's finalizer, a bijection, of each of the 64-bit unsigned `values`."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    result: Array = values ^ values >> np.uint64(31)
    return result


def view_windows(data: bytes | ByteArray) -> Array:
    """Return the 8 bytes at each offset of `data` as a little-endian integer, without copying."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=(1,))


def hash_strings(strings: pa.StringArray) -> Array:
    """Return a 64-bit hash of each string, which is the same in every process."""
    if not len(strings):
        return np.zeros(0, np.uint64)
    _, offset_buffer, text = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(strings) + 1, 4 * strings.offset)
    padded_text = b"".join([text or b"", bytes(8)])
    windows = view_windows(padded_text)
    starts, remaining = offsets[:-1], np.diff(offsets)
    hashes, rows = mix_bits(remaining.astype(np.uint64)), np.arange(len(strings))
    while len(rows):
        hashes[rows] = mix_bits(hashes[rows] ^ windows[starts] & BYTE_MASKS[np.minimum(remaining, 8)])
        longer = np.flatnonzero(remaining > 8)
        rows, starts, remaining = rows[longer], starts[longer] + 8, remaining[longer] - 8
    return hashes


class IdAssigner:
    """Assigns consecutive IDs to 64-bit hashes in order of first occurrence, by a hash table with linear probing."""

    def __init__(self) -> None:
        self._id_count = 0
        self._hashes = np.zeros(1, np.uint64)  # by ID
        self._slots = np.full(_SLOTS_PER_ID, -1, np.int32)  # IDs

    def get_hashes(self) -> Array:
        return self._hashes[: self._id_count]

    def find_ids(self, hashes: Array) -> Array:
        """Return the ID of each of `hashes`, or -1."""
        slots = self._get_first_slots(hashes)
        ids = self._slots.take(slots)
        rows = np.flatnonzero((ids >= 0) & (self._hashes.take(ids) != hashes))
        while len(rows):
            slots[rows] += 1
            ids[rows] = probed_ids = self._slots.take(slots[rows], mode="wrap")
            rows = rows[(probed_ids >= 0) & (self._hashes.take(probed_ids) != hashes[rows])]
        return ids

    def assign_ids(self, hashes: Array) -> tuple[Array, Array]:
        """Return the ID of each of the distinct `hashes`, and the indices of those that are new."""
        ids = self.find_ids(hashes)
        new_rows = np.flatnonzero(ids < 0)
        first_id, self._id_count = self._id_count, self._id_count + len(new_rows)
        ids[new_rows] = np.arange(first_id, self._id_count)
        must_grow = self._id_count > len(self._hashes)
        if must_grow:
            self._hashes = np.resize(self._hashes, 1 << self._id_count.bit_length())
            self._slots = np.full(_SLOTS_PER_ID * len(self._hashes), -1, np.int32)
        self._hashes[first_id : self._id_count] = hashes[new_rows]
        self._insert_ids(np.arange(0 if must_grow else first_id, self._id_count, dtype=np.int32))
        return ids, new_rows

    def _get_first_slots(self, hashes: Array) -> Array:
        return (hashes & np.uint64(len(self._slots) - 1)).view(np.int64)

    def _insert_ids(self, ids: Array) -> None:
        slots = self._get_first_slots(self._hashes.take(ids))
        while len(ids):
            is_free = self._slots.take(slots) < 0
            self._slots[slots[is_free]] = ids[is_free]  # of several IDs for one slot, one gets it
            is_pending = self._slots.take(slots) != ids
            ids, slots = ids[is_pending], (slots[is_pending] + 1) % len(self._slots)


def view_slices(data: ByteArray, bounds: IndexArray, data_type: pa.DataType) -> pa.Array:
    """Return the slices of `data` between consecutive ascending `bounds`, without copying."""
    buffers = [None, pa.py_buffer(bounds.astype(np.int32, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(data_type, len(bounds) - 1, buffers)


def copy_spans(data: ByteArray, starts: IndexArray, stops: IndexArray, spans_per_string: int = 1) -> pa.StringArray:
    """Copy ascending, disjoint spans of the valid UTF-8 `data`, joining every `spans_per_string` into one string."""
    bounds = np.zeros(2 * len(starts) + 1, np.int32)
    bounds[1::2], bounds[2::2] = starts, stops
    copies = view_slices(data, bounds, pa.string()).take(np.arange(1, 2 * len(starts), 2, dtype=np.int32))
    return copies if spans_per_string == 1 else join_runs(copies, np.arange(0, len(starts) + 1, spans_per_string))


def join_runs(strings: pa.StringArray, starts: IndexArray) -> pa.StringArray:
    """Concatenate the `strings` between consecutive `starts`, without copying. `strings` must not be a slice."""
    _, offsets, text = strings.buffers()
    return view_slices(text, np.frombuffer(offsets, np.int32, len(strings) + 1)[starts], pa.string())


def serialize_table(table: pa.Table | pa.RecordBatch, compression: str | None = None) -> pa.Buffer:
    """Return `table` as Arrow IPC, which unlike Parquet can be read without decoding."""
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)

    def write_stream(sink: Any) -> Any:
        with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
            writer.write(table)
        return sink

    if compression:
        return write_stream(pa.BufferOutputStream()).getvalue()
    buffer = pa.allocate_buffer(write_stream(pa.MockOutputStream()).size())  # a growing one would be copied each time
    write_stream(pa.FixedSizeBufferWriter(buffer))
    return buffer


def deserialize_table(data: pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
