"""Operations that compiled code does in a few machine instructions. `jit/numba_types.py` has their lowerings."""

import numpy as np

from valdsl.matcher.vm.tables import Index, Table


def find_lowest_bit(bits: Index) -> Index:
    """Return the index of the lowest set bit. `bits` is not zero."""
    return (int(bits) & -int(bits)).bit_length() - 1


def gather_bits(table: Table, start: Index, bit: Index) -> Index:
    """Return a word whose nth bit is the given `bit` of `table[start + n]`."""
    return np.packbits(table[start : start + 64] >> bit & 1, bitorder="little").view(np.int64)[0]


def prefetch_row(table: Table, index: Index) -> None:
    """Hint that `table[index]` will soon be read. Only compiled code acts on it."""
