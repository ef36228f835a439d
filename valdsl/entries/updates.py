"""Bring stored runs up to date with their decisions files, without matching or selecting again."""

import json
from functools import partial
from pathlib import Path

from valdsl.database.connection import IN_MEMORY
from valdsl.database.decisions import list_decisions, normalize_decisions, store_decisions
from valdsl.database.results_file import ResultsFile
from valdsl.dictionaries.decisions import Decision, get_default_decisions_path, load_decisions
from valdsl.entries.builder import build_entries
from valdsl.util.errors import DataError
from valdsl.util.text import print_message


def locate_decisions(file: ResultsFile, run: str) -> Path:
    """Return the path of the decisions file of `run`, which may not exist yet."""
    [(text,)] = file.fetch_rows("select settings from stored_runs where run = ?", run)
    settings = json.loads(text)
    if not settings["decisions"]:
        return get_default_decisions_path(file.path, run)
    path, origin = Path(settings["decisions"]), settings.get("locations", {}).get("results_directory")
    if origin and file.path != IN_MEMORY and path.is_relative_to(origin):  # it moves with the results file
        return file.path.resolve().parent / path.relative_to(origin)
    return path


def update_run(file: ResultsFile, run: str, path: Path) -> list[str]:
    """Apply the decisions file at `path` to `run` in the writable `file`, and return the verbs that changed."""
    decisions, changed_verbs = _compare_decisions(file, run, path)
    if changed_verbs:
        with file.transaction():
            store_decisions(file.connection, run, decisions)
            build_entries(file.connection, run, changed_verbs)
            file.drop_temporary_tables()
    return changed_verbs


def follow_decisions(file: ResultsFile) -> None:
    """Make the read-only `file` show its runs' decisions files as they are now. A missing one changes nothing."""
    outdated = {}
    for run in file.list_runs():
        try:
            if (path := locate_decisions(file, run)).is_file() and _compare_decisions(file, run, path)[1]:
                outdated[run] = path
        except DataError as error:  # the results must open whatever has become of that file
            print_message(f"Run `{run}` keeps its stored decisions: {error}")
    if outdated:
        file.apply_to_copy(partial(_update_runs, file, outdated))


def _update_runs(file: ResultsFile, paths: dict[str, Path]) -> None:
    for run, path in paths.items():
        update_run(file, run, path)


def _compare_decisions(file: ResultsFile, run: str, path: Path) -> tuple[list[Decision], list[str]]:
    """Return the decisions at `path`, and the verbs for which they differ from the stored ones."""
    decisions = normalize_decisions(file.connection, run, load_decisions(path))
    differences = set(decisions) ^ set(list_decisions(file.connection, run))
    return decisions, sorted({decision.verb for decision in differences})
