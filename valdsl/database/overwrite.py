"""The overwrite policy for output files: no input of a run is replaced, also after the project has moved."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from glob import glob
from pathlib import Path
from typing import Literal

from valdsl.database.results_file import ResultsFile
from valdsl.dictionaries.decisions import get_default_decisions_path
from valdsl.util.archives import open_file
from valdsl.util.errors import DataError, UsageError
from valdsl.util.file_types import identify_output, list_layer_names, parse_layer_name

_HEAD_BYTES = 2**22
_SAMPLED_DOCUMENT_COUNT = 20
_USED_FILE_HEADER = re.compile(r"\n# ---- (.+) ----\n")

OutputType = Literal["export", "report", "annotation"]


def check_overwrite(
    output: Path, output_type: OutputType, results: ResultsFile, *, force: bool, inputs: Iterable[Path] = ()
) -> None:
    """Raise UsageError unless an output of this `output_type` may be written to `output`.

    An existing file is replaced if it is empty, if valdsl wrote it as the same `output_type`, or with `force`.
    The results file, the inputs of its runs and the command's own `inputs` are never replaced.
    """
    if not output.is_file():  # a new file, a device or a pipe
        return
    role = find_input_role(results, output)
    if role or contains_file(inputs, output):
        raise UsageError(
            f"{output} is {role or 'an input of this command'}, and an input is never replaced; name another with -o"
        )
    if not force and output.stat().st_size and read_output_type(output) != output_type:
        raise UsageError(
            f"{output} exists and is not a valdsl {output_type}; name another file with -o, or replace it with --force"
        )


def find_input_role(results: ResultsFile, target: Path) -> str | None:
    """Return what the existing file `target` is to `results`, such as "a gold of run `g2`", or None."""
    # This comes first: opening and closing the results file would release DuckDB's lock on it.
    if contains_file([results.path, Path(f"{results.path.resolve()}.wal")], target):
        return "the results file"
    for run in results.list_runs():
        if contains_file([get_default_decisions_path(results.path, run)], target):
            return f"the decisions file of run `{run}`"
        if role := _RunInputs(results, run).find_role(target):
            return f"{role} of run `{run}`"
    return None


def read_output_type(path: Path) -> str | None:
    """Return "export", "report" or "annotation" for a file that valdsl wrote, compressed or not; otherwise None."""
    try:
        with open_file(path) as stream:
            output_type = identify_output(stream.read(_HEAD_BYTES))
    except (DataError, OSError):
        return None
    return output_type if output_type in (None, "report", "annotation") else "export"


def contains_file(paths: Iterable[Path], target: Path) -> bool:
    """Return whether any of `paths` is the file `target`, directly or through a symbolic or hard link."""
    expected = target.stat()
    return any(status and os.path.samestat(status, expected) for status in map(_stat_container, paths))


def _stat_container(path: Path) -> os.stat_result | None:
    """Return the status of `path`, or of the archive that it is a member of; None if it does not exist."""
    try:
        return path.stat()
    except NotADirectoryError:
        return _stat_container(path.parent)
    except (OSError, ValueError):
        return None


class _RunInputs:
    """The paths that one run recorded. Format 1 does not require `locations` in the settings."""

    def __init__(self, results: ResultsFile, run: str) -> None:
        query = "select set_id, rules_file, rule_text, corpus_paths, settings from stored_runs where run = ?"
        [(self._set_id, self._rules_file, self._rule_text, corpus_paths, settings)] = results.fetch_rows(query, run)
        self._results = results
        self._corpus_paths = [Path(path) for path in corpus_paths]
        self._settings = json.loads(settings)
        self._locations = self._settings.get("locations", {})
        self._locate_directory = cache(self._search_directory)

    def find_role(self, target: Path) -> str | None:
        settings = self._settings
        if self._is_rule_file(target):
            return "a rule file"
        for role, names in {
            "a gold": settings["golds"],
            "a calibration dictionary": settings["calibrate"],
            "the verb list": [settings["verbs"]],
            "the decisions file": [settings["decisions"]],
        }.items():
            if contains_file(
                (file for path in self._locate_files(names) for file in _list_dictionary_files(path)), target
            ):
                return role
        return "a corpus file" if self._is_corpus_file(target) else None

    def _is_rule_file(self, target: Path) -> bool:
        if contains_file(self._locate_files([self._rules_file, *self._locations.get("rule_files", [])]), target):
            return True
        if self._locations:
            return False
        # Without `locations`, only the names and texts of the used files are known.
        parts = _USED_FILE_HEADER.split(self._rule_text)
        if target.resolve().name in parts[1::2]:
            return True
        is_small = 0 < target.stat().st_size <= 4 * len(self._rule_text)
        return is_small and target.read_text("utf-8-sig", errors="replace") in parts[::2]

    def _is_corpus_file(self, target: Path) -> bool:
        is_named = contains_file(self._locate_files(self._corpus_paths), target)
        output_type = read_output_type(target)
        if is_named and output_type is None:
            return True
        if not is_named and output_type in ("export", "report"):  # a stored run may list one that it misread as text
            return False
        return contains_file(self._list_corpus_files(), target)

    def _list_corpus_files(self) -> Iterator[Path]:
        rows = self._results.fetch_rows("select document from stored_documents where set_id = ?", self._set_id)
        # A document inside a file is named FILE#ID, and both parts may contain `#`.
        names = list({name[: end.start()]: None for (name,) in rows for end in re.finditer("#|$", name)})
        for stem, _ in list(filter(None, map(parse_layer_name, names))):  # a PML document has three files
            names += [name for letter in "mw" for name in list_layer_names(stem, letter)]
        yield from self._locate_files(name for name in names if Path(name).is_absolute())
        relative_names = [name for name in names if not Path(name).is_absolute()]
        for directory in self._find_working_directories(names):
            yield from (directory / name for name in relative_names)

    def _find_working_directories(self, documents: list[str]) -> set[Path]:
        """Return the directories that the relative names in `documents` may start from."""
        if self._locations:
            return set(self._locate_directory(Path(self._locations["working_directory"])))
        relative_names = [name for name in documents if not Path(name).is_absolute()]
        sample = relative_names[:: len(relative_names) // _SAMPLED_DOCUMENT_COUNT + 1]
        ancestors = {ancestor for path in self._corpus_paths for ancestor in (path, *path.parents)}
        candidates = {directory for ancestor in ancestors for directory in self._locate_directory(ancestor)}
        return {path for path in candidates if path.is_dir() and any(_stat_container(path / name) for name in sample)}

    def _locate_files(self, paths: Iterable[str | Path | None]) -> Iterator[Path]:
        for path in map(Path, filter(None, paths)):
            yield from (directory / path.name for directory in self._locate_directory(path.parent))

    def _search_directory(self, recorded: Path) -> list[Path]:
        """Return where the `recorded` directory is now: at its old path, or moved or copied with the results file."""
        if re.search(r"[*?]", str(recorded)):
            return [recorded]
        results_directory = self._results.path.resolve().parent
        candidates = [recorded]
        if (origin := self._locations.get("results_directory")) and Path(origin).anchor == recorded.anchor:
            candidates.append(results_directory / os.path.relpath(recorded.resolve(), origin))
        if existing := list(filter(_stat_container, candidates)):
            return existing
        roots = {results_directory, *results_directory.parents, Path.cwd()}
        suffixes = [recorded.parts[start:] for start in range(1, len(recorded.parts) + 1)]
        return list(filter(_stat_container, {root.joinpath(*suffix) for root in roots for suffix in suffixes}))


def _list_dictionary_files(path: Path) -> list[Path]:
    """Return the files that may be read for a gold at `path`, which is a file, a directory or a glob."""
    if path.is_file():
        return [path, *(file for parent in path.parents[:2] for file in parent.glob("phrase_types_expand*.txt"))]
    matches = [path] if path.exists() else map(Path, glob(str(path), recursive=True))  # noqa: PTH207
    files = [file for match in matches for file in (match, *match.rglob("*")) if file.is_file()]
    # An export that lies among a dictionary's files is not the dictionary, unless there is no other file.
    return [file for file in files if read_output_type(file) is None] or files
