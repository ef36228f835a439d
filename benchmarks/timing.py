"""Time whole processes, and print them as rows of a table."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median

import psutil

Peer = tuple[str, float]  # its name, and its tokens a second

_SAMPLING_INTERVAL = 0.1  # seconds


def _measure_memory(process: psutil.Process) -> int:
    """Resident bytes of the process and its children, which counts shared pages more than once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total


def measure_process(*arguments: object) -> tuple[float, int]:
    """Seconds and peak bytes of `python ARGUMENTS`."""
    with tempfile.TemporaryFile("w+") as messages:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=messages)
        sampled_at = start
        while process.poll() is None:
            time.sleep(0.01)
            if time.perf_counter() - sampled_at > _SAMPLING_INTERVAL:
                peak, sampled_at = max(peak, _measure_memory(process)), time.perf_counter()
        seconds = time.perf_counter() - start
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{arguments} failed:\n{messages.read()}")
    return seconds, peak


class Table:
    default_repeats = 3

    def __init__(self, title: str, tokens: int) -> None:
        self.tokens = tokens
        print(f"\n## {title}: {tokens:,} tokens\n\n| | seconds | MB | times the peer | peer |\n|---|--:|--:|--:|---|")

    def time_row(
        self,
        name: str,
        *arguments: object,
        peer_rates: Sequence[Peer] = (),
        before: Callable[[], object] = lambda: None,
        repeats: int | None = None,
    ) -> None:
        """The median time of some runs, each prepared by `before`."""
        runs = [(before(), measure_process(*arguments))[1] for _ in range(repeats or self.default_repeats)]
        seconds, peak = median(seconds for seconds, _ in runs), max(peak for _, peak in runs)
        ratios = "; ".join(f"{self.tokens / seconds / rate:.1f}" for _, rate in peer_rates)
        peers = "; ".join(f"{peer}, {rate / 1000:.0f}k tokens/s" for peer, rate in peer_rates)
        print(f"| {name} | {seconds:.2f} | {peak / 1e6:.0f} | {ratios} | {peers} |", flush=True)
