"""Report progress on stderr: a bar on a terminal, or periodic lines in a log."""

import sys
import time
from typing import TYPE_CHECKING, Self

from valdsl.api.inputs import Reporter
from valdsl.cli.output import create_console
from valdsl.util.text import print_message

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_INTERVAL_SECONDS = 5


class ProgressReporter(Reporter):
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._last_log_time = time.monotonic()
        self.committed_run: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._stop_bar()

    def progress(self, stage: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            self._bar = self._bar or _start_bar()
            self._bar.update(self._bar.task_ids[0], description=stage, completed=done, total=total)
        elif time.monotonic() - self._last_log_time > _LOG_INTERVAL_SECONDS:
            self._last_log_time = time.monotonic()
            print_message(f"{stage}: {done / max(total, 1):.0%}")

    def note(self, text: str) -> None:
        self._stop_bar()
        print_message(text)

    def record_commit(self, run: str) -> None:
        self.committed_run = run

    def _stop_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _start_bar() -> "Progress":
    # Slow to import, and only a terminal needs it.
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=create_console(sys.stderr), transient=True, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar
