"""Expansion of paths, directories and globs to corpus files. Every run does this, so it must be fast."""

# ruff: noqa: PTH111, PTH112, PTH114, PTH116, PTH118, PTH207  # pathlib would double the time

import os
import stat
from collections import deque
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from valdsl.util.errors import DataError
from valdsl.util.file_types import (
    find_databases,
    has_database_size,
    is_hidden,
    is_store_file,
    list_layer_names,
    parse_layer_name,
)


class CorpusFile(NamedTuple):
    name: str  # as given or found
    path: str  # absolute; the last component may be a symlink, since PML layers are found by their names
    size: int
    stamp: str  # changes when the file does
    real_path: str  # with every symlink resolved; hard links count as copies
    explicit: bool = False  # named by the user, as opposed to found in a directory or by a glob


def list_files(pattern: str, base_directory: str) -> list[CorpusFile]:
    """Return the files under the path or glob `pattern`, relative to `base_directory`, in a deterministic order.

    DuckDB databases and the store's files are omitted unless `pattern` names them. A dangling symlink or an unreadable
    subdirectory is listed as a file, so that reading it fails as any bad file does.
    """
    explicit = os.path.lexists(os.path.join(base_directory, pattern))
    names = [pattern]
    if not explicit:
        from glob import glob

        names = sorted(
            glob(os.path.expanduser(pattern), root_dir=base_directory, recursive=True), key=get_path_sort_key
        )
        if not names:
            raise DataError("no such file or directory", pattern)
    files: list[CorpusFile] = []
    visited: set[str] = set()
    resolve_directory = cache(os.path.realpath)
    for name in names:
        path = os.path.join(base_directory, name)
        try:
            status = _stat_file_or_link(path)
            if stat.S_ISDIR(status.st_mode):
                files += _list_directory("" if name == "." else os.path.join(name, ""), path, visited)
            elif _is_file_or_link(status):
                directory, base_name = os.path.split(path)
                path = os.path.join(resolve_directory(directory), base_name)
                file = _create_corpus_file(name, path, status, os.path.realpath(path) if os.path.islink(path) else path)
                if explicit:
                    return [file._replace(explicit=True)]
                if not is_store_file(base_name):
                    files.append(file)
            else:
                raise DataError("not a file or a directory; a corpus cannot come from a pipe or a device", name)
        except OSError as error:
            raise DataError(str(error.strerror), error.filename) from None
    databases = find_databases([file.path for file in files if has_database_size(file.size)])
    excluded = databases | {f"{path}.wal" for path in databases}
    return [file for file in files if file.path not in excluded]


def read_file_stamp(path: str) -> str | None:
    try:
        return _create_corpus_file(path, path, _stat_file_or_link(path)).stamp
    except (OSError, UnicodeError):  # UnicodeError: the locale's encoding cannot represent `path`
        return None


def get_path_sort_key(name: str) -> list[str]:
    return name.split("/")


def _stat_file_or_link(path: str) -> os.stat_result:
    """Return the status of the file at `path`, or of the symlink itself if it does not resolve."""
    try:
        return os.stat(path)
    except OSError:
        return os.lstat(path)


def _is_file_or_link(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)


def _list_directory(prefix: str, path: str, visited: set[str]) -> list[CorpusFile]:
    """List each file once. Symlinks are followed last, so that a file keeps its real name where it has one."""
    files: list[CorpusFile] = []
    symlinks: deque[tuple[str, str]] = deque()

    def add_directory(prefix: str, path: str) -> None:
        if path in visited:
            return
        with os.scandir(path) as scanned_entries:
            entries = sorted(scanned_entries, key=attrgetter("name"))
        visited.add(path)
        for entry in entries:
            if is_hidden(name := entry.name) or is_store_file(name):
                continue
            if entry.is_symlink():
                symlinks.append((prefix + name, entry.path))
            else:  # the directory entry has the file type, which saves a system call for each subdirectory
                (add_subdirectory if entry.is_dir() else add_file)(prefix + name, entry.path, entry.path)

    def add_subdirectory(name: str, path: str, real_path: str) -> None:
        try:
            add_directory(f"{name}/", real_path)
        except FileNotFoundError:
            pass
        except PermissionError:
            if os.access(path, os.R_OK):  # raised by one of its entries
                raise
            files.append(_create_corpus_file(name, path, _stat_file_or_link(path), real_path)._replace(size=0))

    def add_file(name: str, path: str, real_path: str) -> None:
        try:
            status = _stat_file_or_link(path)
        except FileNotFoundError:  # deleted since the directory was read, as a write-ahead log may be
            return
        if _is_file_or_link(status):
            files.append(_create_corpus_file(name, path, status, real_path))

    add_directory(prefix, os.path.realpath(path))
    if not symlinks:
        return files
    while symlinks:
        name, link_path = symlinks.popleft()
        (add_subdirectory if os.path.isdir(link_path) else add_file)(name, link_path, os.path.realpath(link_path))
    unique: dict[str, CorpusFile] = {}
    for file in files:
        unique.setdefault(file.real_path, file)
    return sorted(unique.values(), key=lambda file: get_path_sort_key(file.name))


def _create_corpus_file(name: str, path: str, status: os.stat_result, real_path: str | None = None) -> CorpusFile:
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if ".a" in path[-6:].lower() and (layer := parse_layer_name(path)) and layer[1] == "a":  # PML has two more files
        sibling_paths = (other for letter in "mw" for other in list_layer_names(layer[0], letter))
        stamp += " ".join(["", *filter(None, map(read_file_stamp, sibling_paths))])
    return CorpusFile(name, path, status.st_size, stamp, real_path or path)
