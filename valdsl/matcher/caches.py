"""The VM's caches. They depend on no shard, so a worker keeps them from one shard to the next."""

from math import prod

import numpy as np
from numpy.typing import DTypeLike

from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.vm import tables as vm
from valdsl.util.arrays import IdAssigner, factorize_keys, mix_bits

_HUGE_PAGE_BYTES = 2**21
_COUNT_INDICES = [vm.HASH_ENTRIES, vm.READINGS, vm.BIT_SETS, vm.TEST_RESULTS, vm.NODE_TEMPLATES, vm.TUPLE_SETS]


class MatcherCache:
    """The tables of `State` that hold interned rows, and the reading classes that those refer to."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        self._compiled = compiled
        self._class_ids = IdAssigner()
        self._class_tables: list[vm.Table] = []
        self.clear_tables()

    def clear_tables(self) -> None:
        self._tables: dict[str, vm.Table] = {}
        self._counts = np.zeros(len(_COUNT_INDICES), np.int64)
        self._counts[_COUNT_INDICES.index(vm.TUPLE_SETS)] = vm.ALL_TUPLES + 1

    def intern_classes(self, tables: vm.Vocabulary) -> vm.Vocabulary:
        """Return a shard's `tables` with its reading classes numbered as in earlier shards."""
        class_tables = [tables.class_bits, tables.values, tables.class_tuples]
        hashes = np.zeros(len(tables.class_bits), np.uint64)
        for column in (column for table in class_tables for column in table.T):
            hashes = mix_bits(hashes + column.astype(np.uint64) + np.uint64(1))
        distinct_ids, representatives = factorize_keys(hashes)
        ids, new_rows = self._class_ids.assign_ids(hashes[representatives])
        self._class_tables = [
            np.concatenate([known_rows, table[representatives[new_rows]]])
            for known_rows, table in zip(
                self._class_tables or [table[:0] for table in class_tables], class_tables, strict=True
            )
        ]
        class_bits, values, class_tuples = self._class_tables
        reading_classes = ids.take(distinct_ids).take(tables.reading_classes)
        return tables._replace(
            reading_classes=reading_classes, class_bits=class_bits, values=values, class_tuples=class_tuples
        )

    def get_tables(self, counts: vm.Table, capacities: vm.Table) -> dict[str, vm.Table]:
        """Return the tables, and set their entries of `counts`. They are cleared if they are half full or too small."""
        counts[_COUNT_INDICES] = self._counts
        if self._tables and any(
            len(self._tables[name]) < max(capacities[table_id], 2 * counts[table_id])
            for name, table_id in (("node_templates", vm.HASH_ENTRIES), ("readings", vm.READINGS))
        ):
            self.clear_tables()
            counts[_COUNT_INDICES] = self._counts
        self._tables = self._tables or self._allocate_tables(capacities[vm.HASH_ENTRIES], capacities[vm.READINGS])
        entry_count = capacities[vm.HASH_ENTRIES] = len(self._tables["node_templates"])
        capacities[vm.READINGS] = len(self._tables["readings"])
        if counts[vm.HASH_ENTRIES]:  # the shared slots also hold rows of the previous shard's `texts`
            self._tables["transitions"][vm.TRANSITION_SLOTS * entry_count :] = 0
        return self._tables

    def record_counts(self, counts: vm.Table) -> None:
        self._counts = counts[_COUNT_INDICES]

    def _allocate_tables(self, entry_count: int, reading_count: int) -> dict[str, vm.Table]:
        program = self._compiled.program
        slot_count = vm.TRANSITION_SLOTS * entry_count + max(1, entry_count // vm.HASH_ENTRIES_PER_SHARED_SLOT)
        tables = {
            "hash_table": _allocate_table((2 * entry_count,), vm.HASH_ENTRY),
            "transitions": _allocate_table((slot_count,), vm.HASH_ENTRY),
            "tuple_sets": np.zeros((entry_count, program.tuples.shape[1]), np.int64),
            "bit_sets": _allocate_table((entry_count, self._compiled.bit_set_width), np.int64),
            "test_result_cache": _allocate_table((entry_count, program.live_tests.shape[1]), np.int64),
            "lookaheads": _allocate_table((entry_count, program.lookaheads.shape[1]), np.int64),
            "readings": _allocate_table((reading_count,), vm.READING),
            "node_templates": _allocate_table((entry_count,), vm.NODE_TEMPLATE),
        }
        tables["tuple_sets"][vm.ALL_TUPLES] = -1
        return tables


def _allocate_table(shape: tuple[int, ...], dtype: DTypeLike) -> vm.Table:
    """Return zeros. A large table starts at a huge page, as its first rows are its busiest and would get small ones."""
    byte_count = prod(shape) * np.dtype(dtype).itemsize
    if byte_count < _HUGE_PAGE_BYTES:
        return np.zeros(shape, dtype)
    memory = np.zeros(byte_count + 2 * _HUGE_PAGE_BYTES, np.uint8)
    start = -memory.ctypes.data % _HUGE_PAGE_BYTES
    return memory[start : start + byte_count].view(dtype).reshape(shape)
