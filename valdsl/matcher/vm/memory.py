"""Row allocation in the VM's fixed-size tables, and the hash table that interns rows.

Rows are identified by their 64-bit hash alone. Among 100,000 rows, the probability of any collision is below 1e-9.
"""

import numpy as np

from valdsl.matcher.vm.tables import (
    EVENTS,
    HASH_ENTRIES,
    NONE,
    OVERFLOW,
    SEGMENTS,
    TRANSITION_SLOTS,
    Index,
    State,
    Table,
)


def has_capacity(state: State, table_id: Index, row_count: Index) -> bool:
    """Return whether `table_id` has capacity for `row_count` more rows; otherwise set the overflow flag.

    After an overflow the caller returns early, and the engine runs the shard again with a larger table.
    """
    if state.counts[table_id] + row_count > state.capacity[table_id]:
        state.counts[OVERFLOW] = table_id + 1
        return False
    return True


def allocate_row(state: State, table_id: Index) -> Index:
    """Return the index of a new row. The caller has checked `has_capacity`."""
    state.counts[table_id] += 1
    return state.counts[table_id] - 1


def add_segment(state: State, start: Index, stop: Index, first_rule: Index, previous: Index) -> None:
    """Add a segment as the last of the sentence that has the segment `previous`, or of a new one if that is NONE."""
    segment = state.segments[state.counts[SEGMENTS]]
    segment["start"], segment["stop"], segment["rule"] = start, stop, first_rule
    segment["next"], segment["shortened"] = NONE, 0
    while previous != NONE and state.segments[previous]["next"] != NONE:
        previous = state.segments[previous]["next"]
    if previous != NONE:
        state.segments[previous]["next"] = state.counts[SEGMENTS]
    allocate_row(state, SEGMENTS)


def log_event(
    state: State, rule: Index, first: Index, last: Index, token: Index, instruction: Index, cause: Index
) -> None:
    if has_capacity(state, EVENTS, 1):
        event = state.events[allocate_row(state, EVENTS)]
        event["rule"] = rule
        event["first"] = first
        event["last"] = last
        event["token"] = token
        event["instruction"] = instruction
        event["cause"] = cause


_LOW_BITS = 2**31 - 1  # makes a shift by 33 unsigned
_FIRST_FACTOR, _SECOND_FACTOR = 0xFF51AFD7ED558CCD - 2**64, 0xC4CEB9FE1A85EC53 - 2**64  # MurmurHash3's


def mix_hash(key: Index, value: Index) -> Index:
    """Return the hash `key` extended by `value`."""
    key = (key ^ np.int64(value)) * _FIRST_FACTOR
    key = (key ^ (key >> 33) & _LOW_BITS) * _SECOND_FACTOR
    return key ^ (key >> 33) & _LOW_BITS


def spread_bits(value: Index) -> Index:
    """Return a bijection of `value` in which each bit affects the high ones. It costs a fraction of `mix_hash`."""
    return value * _FIRST_FACTOR


def hash_next_row(state: State, rows: Table, table: Index, width: Index) -> Index:
    """Hash the first `width` columns of the row after the allocated ones."""
    key = np.int64(16 * width + table) * _FIRST_FACTOR
    for column in range(width):
        key = mix_hash(key, rows[state.counts[table], column])
    return key


def get_shared_slot(state: State, key: Index) -> Index:
    """Return the one row of `transitions`, after the node templates' own, that can hold `key`."""
    first_slot = TRANSITION_SLOTS * len(state.node_templates)
    return first_slot + (spread_bits(key) >> 32 & (len(state.transitions) - first_slot - 1))


def intern_row(state: State, table: Index, key: Index) -> Index:
    """Return the hash entry of the row stored under `key`, allocating the next row of `table` if there is none."""
    slot = key & (len(state.hash_table) - 1)
    while state.hash_table[slot]["key"] != key:
        if state.hash_table[slot]["key"] == 0:
            allocate_row(state, HASH_ENTRIES)
            state.hash_table[slot]["key"] = key
            state.hash_table[slot]["row"] = allocate_row(state, table)
            break
        slot = (slot + 1) & (len(state.hash_table) - 1)
    return state.hash_table[slot]
