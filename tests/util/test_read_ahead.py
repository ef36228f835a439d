from itertools import count
from threading import Event

import pytest

from valdsl.util.read_ahead import read_ahead


@pytest.mark.parametrize("item_count", [0, 1, 10])
def test_items_keep_their_order(item_count):
    with read_ahead(iter(range(item_count)), 3) as items:
        assert list(items) == list(range(item_count))


def test_at_most_max_pending_items_are_computed_before_they_are_read():
    computed, is_third_computed = [], Event()

    def generate_items():
        for number in count():
            computed.append(number)
            if number == 2:
                is_third_computed.set()
            yield number

    with read_ahead(generate_items(), 3):
        assert is_third_computed.wait(timeout=60)
    assert computed == [0, 1, 2]


def test_error_reaches_the_consumer():
    with read_ahead((1 // number for number in (1, 0)), 3) as items, pytest.raises(ZeroDivisionError):
        list(items)
