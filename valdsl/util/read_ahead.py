"""Runs an iterator in a background thread, so that its work overlaps its consumer's."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def read_ahead(items: Iterator[Item], max_pending: int) -> Iterator[Iterator[Item]]:
    """Start computing up to `max_pending` of `items`, none of which is None. The thread has ended after the block."""

    def iterate_results() -> Iterator[Item]:
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, items, None))
            yield item

    pool = ThreadPoolExecutor(1)
    try:
        pending = deque(pool.submit(next, items, None) for _ in range(max_pending))
        yield iterate_results()
    finally:
        pool.shutdown(cancel_futures=True)
