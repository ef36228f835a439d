"""Find a run's decisions file, and apply it without matching or selecting again."""

from pathlib import Path

from valdsl.api.results import Results
from valdsl.database.connection import IN_MEMORY
from valdsl.dictionaries.decisions import get_default_decisions_path
from valdsl.entries.updates import locate_decisions, update_run


def find_default_decisions(db: Path, run: str) -> Path | None:
    path = get_default_decisions_path(db, run)
    return path if db != IN_MEMORY and path.is_file() else None


def get_decisions_path(results: Results) -> Path:
    """Return the path of the run's decisions file, which may not exist yet."""
    return locate_decisions(results.file, results.run)


def apply_decisions(results: Results, path: str | Path | None = None) -> list[str]:
    """Make the run follow the decisions file at `path`, by default its own, and return the verbs that changed.

    `results` must be open for writing.
    """
    return update_run(results.file, results.run, Path(path or get_decisions_path(results)))
