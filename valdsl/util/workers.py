"""The worker pool: an ordered map over threads, processes or a Dask cluster, for import and matching.

The executors are imported on first use: most commands need none, and loky and Dask are slow to import."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import chain, islice
from typing import Any, Self, TypeVar

from valdsl.util.errors import UsageError, ValdslError

Item = TypeVar("Item")
Result = TypeVar("Result")
Submit = Callable[[Callable[[Any], Any], Any], Any]  # returns a future

_PENDING_PER_JOB = 3  # bounds the memory held by unconsumed results
_SCHEDULER_TIMEOUT = 10  # seconds
_CHILD_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # a `random.py` in the working directory must not shadow the standard library
    "PYTHONWARNINGS": "ignore:resource_tracker",  # it reports the semaphores of a killed parent as leaked
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky takes an analyzer's memory for a leak, and restarts the worker
    "OPENBLAS_NUM_THREADS": "1",  # each worker has one core
}
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # parameters of glibc's `mallopt`
_owns_process = False  # set by `configure_process`


class Workers:
    """`jobs` local workers (by default one for each core), or those of the Dask cluster at `scheduler`."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"the number of jobs must be 1 or more, not {jobs}")
        self.jobs = jobs or count_cores()
        self.scheduler = scheduler
        self._client: Any = None
        self._exit_stack = ExitStack()

    def __enter__(self) -> Self:
        if self.scheduler:
            self._client = self._exit_stack.enter_context(_connect_scheduler(self.scheduler))
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        *,
        threads: bool,
        is_fork_safe: bool = False,
        on_start: Callable[[], None] = lambda: None,
    ) -> Iterator[Result]:
        """Yield `function(item)` in order. Unless the workers are local `threads`, both must be picklable.

        `is_fork_safe` says that `function` can run in a forked process. `on_start` is called once the workers exist,
        so a thread that it starts does not prevent the fork.
        """
        results = self._map_ordered(function, iter(items), threads, is_fork_safe, on_start)
        self._exit_stack.callback(results.close)  # stops the workers if the caller abandons the iterator
        return results

    def _map_ordered(
        self,
        function: Callable[[Item], Result],
        items: Iterator[Item],
        threads: bool,
        is_fork_safe: bool,
        on_start: Callable[[], None],
    ) -> Generator[Result, None, None]:
        if self._client:
            jobs = max(self.jobs, sum(self._client.nthreads().values()))
            pool = _open_cluster(self._client)
        else:
            first_items = list(islice(items, self.jobs))
            jobs, items = len(first_items), chain(first_items, items)
            if jobs <= 1:
                on_start()
                yield from map(function, items)
                return
            pool = _open_thread_pool(jobs) if threads else _open_process_pool(jobs, is_fork_safe)
        with pool as submit:
            on_start()
            pending: deque[Any] = deque()
            for item in items:
                pending.append(submit(function, item))
                if len(pending) >= _PENDING_PER_JOB * jobs:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def run_in_subprocess(function: Callable[[Item], Result], item: Item) -> Result:
    with _open_process_pool(1) as submit:
        result: Result = submit(function, item).result()
    return result


@contextmanager
def run_in_background(function: Callable[[Item], object], item: Item) -> Iterator[None]:
    """Run `function(item)` in another process. Wait for it after the block, or kill it if the block raises."""
    with _open_process_pool(1) as submit:
        future = submit(function, item)
        yield
        future.result()


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _open_thread_pool(jobs: int) -> Iterator[Submit]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool.submit
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _open_process_pool(jobs: int, is_fork_safe: bool = False) -> Iterator[Submit]:
    """A forked worker has the libraries loaded, which saves half a second, but inherits the locks of other threads.

    So only valdsl's own process forks, while it has one Python thread, and on Linux, whose system libraries allow it.
    Otherwise loky starts fresh interpreters, which unlike those of `multiprocessing` do not rerun the caller's script.
    """
    from multiprocessing import Pipe, get_context

    is_forked = is_fork_safe and _owns_process and threading.active_count() == 1 and sys.platform == "linux"
    parent_reader, parent_writer = Pipe(duplex=False)
    with parent_reader, parent_writer:
        with _configure_child_processes(is_forked):  # loky reads its variable on import
            from loky import BrokenProcessPool, ProcessPoolExecutor  # type: ignore[import-untyped]

            pool = ProcessPoolExecutor(
                jobs,
                context=get_context("fork") if is_forked else None,
                initializer=_initialize_worker,
                initargs=(parent_reader, parent_writer if is_forked else None),
            )
        try:
            with _configure_child_processes(is_forked):
                pool.submit(int)  # the first task starts the workers
            # Pickled here, because loky's pickler is slower.
            yield lambda function, item: pool.submit(_call_pickled, pickle.dumps((function, item)))
        except BrokenProcessPool:
            raise ValdslError("a worker process was killed; if memory ran out, try fewer --jobs") from None
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _configure_child_processes(is_forked: bool) -> Iterator[None]:
    """Processes started in this block inherit `_CHILD_ENVIRONMENT`, and SIGINT blocked: the parent handles Ctrl-C."""
    added_names = _CHILD_ENVIRONMENT.keys() - os.environ.keys()
    with ExitStack() as stack:
        for name in added_names:
            os.environ[name] = _CHILD_ENVIRONMENT[name]
            stack.callback(os.environ.pop, name, None)
        if os.name == "posix":
            if not is_forked:
                from multiprocessing import resource_tracker

                resource_tracker.ensure_running()  # now, because starting it unblocks SIGINT
            previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, previous_mask)
        yield


class _PandasImportBlocker:
    """PyArrow imports pandas, if it is installed, at its first conversion. That takes longer than a small job."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("valdsl's processes block the import of pandas", name=name)


def configure_process() -> None:
    """Apply the process-wide settings for speed that a library call must not change."""
    global _owns_process
    _owns_process = True
    sys.meta_path.insert(0, _PandasImportBlocker())
    gc.set_threshold(100_000)  # imports and parse trees make many objects, and little garbage


def _retain_freed_memory() -> None:
    """Make glibc reuse freed memory, since returning it to the system costs page faults."""
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)


def _initialize_worker(parent_reader: Any, inherited_writer: Any) -> None:
    """Ignore Ctrl-C, and exit at the end of file on `parent_reader`, which even a killed parent causes."""

    def exit_with_parent() -> None:
        try:
            parent_reader.recv_bytes()
        finally:
            os._exit(0)

    if inherited_writer:
        inherited_writer.close()
        gc.freeze()  # the parent's objects, such as its database connection, must not be finalized here
    configure_process()
    _retain_freed_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _connect_scheduler(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: install valdsl with its `cluster` extra") from None
    try:
        client = Client(address, timeout=_SCHEDULER_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValdslError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=6 * _SCHEDULER_TIMEOUT)
    except TimeoutError:
        client.close()
        raise ValdslError(f"the Dask scheduler at {address} has no workers") from None
    return client


@contextmanager
def _open_cluster(client: Any) -> Iterator[Submit]:
    """Dask itself reschedules the tasks of a lost worker."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        # Pickled here, because Dask would search the arguments for task definitions.
        yield lambda function, item: client.submit(
            _call_on_cluster, pickle.dumps(function), pickle.dumps(item), pure=False
        )
    except KilledWorker:
        raise ValdslError("one task crashed several Dask workers in turn; they may need more memory") from None
    except CancelledError:
        raise ValdslError("the Dask scheduler was lost, or cancelled the work") from None


def _call_pickled(pickled_call: bytes) -> Any:
    function, item = pickle.loads(pickled_call)
    return function(item)


def _call_on_cluster(pickled_function: bytes, pickled_item: bytes) -> Any:
    return _load_function(pickled_function)(pickle.loads(pickled_item))


@lru_cache(1)
def _load_function(pickled_function: bytes) -> Any:
    """A Dask worker keeps the latest function, and with it the caches of the object that it is bound to."""
    _retain_freed_memory()  # Dask has its workers return all memory at once, which takes a third of their time
    return pickle.loads(pickled_function)
