import numpy as np
import pyarrow as pa

from valdsl.util.arrays import IdAssigner, hash_strings, mix_bits


def test_string_hashes_are_distinct_and_independent_of_the_array():
    strings = ["", "\0", "a", "a\0", "żółć", "12345678", "123456789", "12345678x", "x" * 30, "x" * 29 + "y"]
    hashes = hash_strings(pa.array(strings)).tolist()
    assert len(set(hashes)) == len(strings)
    assert hash_strings(pa.array(["other", *reversed(strings)]).slice(1)).tolist() == hashes[::-1]


def test_ids_are_assigned_in_order_of_first_occurrence():
    id_assigner = IdAssigner()
    results = [id_assigner.assign_ids(np.array(keys, np.uint64)) for keys in ([9, 3], [], [2**63, 3, 1, 9])]
    assert [[array.tolist() for array in result] for result in results] == [
        [[0, 1], [0, 1]],
        [[], []],
        [[2, 1, 3, 0], [0, 2]],
    ]


def test_ids_equal_those_of_a_dictionary_while_the_table_grows():
    generator, id_assigner, expected = np.random.default_rng(0), IdAssigner(), {}
    for size in (1, 3, 40, 7, 900, 2000, 5):
        keys = generator.permutation(3000)[:size].astype(np.uint64)
        hashes = np.where(keys % 50 == 0, ~(keys << 32), mix_bits(keys))  # some collide in the last slot
        assert id_assigner.find_ids(hashes).tolist() == [expected.get(value, -1) for value in hashes.tolist()]
        ids = id_assigner.assign_ids(hashes)[0]
        assert ids.tolist() == [expected.setdefault(value, len(expected)) for value in hashes.tolist()]
    assert id_assigner.get_hashes().tolist() == list(expected)
