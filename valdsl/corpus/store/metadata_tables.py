"""Metadata from TSV and CSV files in or beside a corpus: a header, then a row for each document or file."""

import csv
import glob
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from valdsl.corpus.store.files import CorpusFile, list_files
from valdsl.util.errors import DataError
from valdsl.util.file_types import is_hidden
from valdsl.util.text import decode_text, format_quantity

if TYPE_CHECKING:  # a stored corpus opens without the readers
    from valdsl.corpus.store.documents import CorpusDocument

_METADATA_NAME = re.compile(r"(.*[-_.])?(meta(data)?|documents)([-_.].*)?\.[tc]sv", re.IGNORECASE)
_KEY_COLUMN = re.compile(
    r"((xml|newdoc|doc|document|text|file)[-_: ]?)?(id|name)|doc|document|file|path", re.IGNORECASE
)
_DELIMITERS = "\t;,"
_MAX_TITLE_LINES = 10
_HEAD_BYTES = 1 << 16


def is_table_name(name: str) -> bool:
    return name.lower().endswith((".tsv", ".csv"))


def list_adjacent_tables(paths: Sequence[str], base_directory: str) -> list[CorpusFile]:
    """Return the tables in the directory of any of `paths` that are named like metadata, or like that path."""
    stems_by_directory = defaultdict(set)
    for path in (Path(base_directory, os.path.expanduser(path)) for path in paths):  # noqa: PTH111
        directory = next(
            parent for parent in (*path.parents, path) if parent.is_dir() or not glob.has_magic(str(parent))
        )
        stems_by_directory[directory].add(_get_stem(path.name))
    tables = []
    for directory, stems in stems_by_directory.items():
        with suppress(OSError):  # a directory need not be listable for its files to be readable
            for name in sorted(filter(is_table_name, os.listdir(directory))):  # noqa: PTH208
                is_related = _METADATA_NAME.fullmatch(name) or _get_stem(name) in stems
                if is_related and not is_hidden(name) and (directory / name).is_file():
                    tables += list_files(str(directory / name), base_directory)
    return tables


def apply_tables(documents: list["CorpusDocument"], files: Iterable[CorpusFile]) -> tuple[set[str], list[str]]:
    """Add the rows of `files` to the metadata of `documents`. Return the real paths of the tables used, and notes."""
    indices_by_key: dict[str, list[int]] = {}
    described_indices: set[int] = set()
    used_paths, notes = [], []
    for file in {file.real_path: file for file in files}.values():
        if not (rows := _read_table(file)):
            continue
        indices_by_key = indices_by_key or _index_documents(documents)
        metadata_by_index = _match_rows(rows, indices_by_key)
        for index, metadata in metadata_by_index.items():
            if "id" in documents[index].metadata:
                metadata.pop("id", None)
            documents[index].metadata.update(metadata)
        if metadata_by_index:
            used_paths.append(file.real_path)
            described_indices |= metadata_by_index.keys()
        elif _METADATA_NAME.fullmatch(Path(file.path).name):
            notes.append(f"passed over {file.name}: no row has the id or the file name of a document")
    if used_paths:
        names = Path(used_paths[0]).name + (", ..." if len(used_paths) > 1 else "")
        total = format_quantity(len(documents), "document")
        notes.append(f"read the metadata of {len(described_indices):,} of {total} from {names}")
    return set(used_paths), notes


def _get_stem(name: str) -> str:
    return name.partition(".")[0].lower()


def _normalize_key(text: str) -> str:
    return normalize("NFC", text).replace("\xa0", " ").replace("\\", "/").removeprefix("./").casefold()


def _index_documents(documents: list["CorpusDocument"]) -> dict[str, list[int]]:
    """Index by id, by name, and by each trailing part of the file's path, with or without its suffixes."""
    indices_by_key = defaultdict(list)
    for index, document in enumerate(documents):
        *directories, name = document.file_name.split("/")
        name_parts = name.split(".")
        names = [".".join(name_parts[:count]) for count in range(1, len(name_parts) + 1)]
        keys = {"/".join([*directories[start:], name]) for start in range(len(directories) + 1) for name in names}
        keys |= {document.name, document.metadata.get("id", ""), *directories[-1:]}
        for key in set(map(_normalize_key, keys)) - {""}:
            indices_by_key[key].append(index)
    return indices_by_key


def _read_table(file: CorpusFile) -> list[list[str]]:
    """Return the rows from the header on. A table that is not named like metadata must have a key column."""
    is_metadata = bool(_METADATA_NAME.fullmatch(Path(file.path).name))
    try:
        with Path(file.path).open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
            lines = head.decode(json.detect_encoding(head), "replace").splitlines()
            if not (header := _find_header(lines[:_MAX_TITLE_LINES], is_metadata)):
                return []
            text = decode_text(head + stream.read(), file.name)
    except OSError:  # reported by the import, if the file belongs to the corpus
        return []
    line_index, delimiter = header
    lines = list(islice(io.StringIO(text, newline=""), line_index, None))
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
    except csv.Error as error:
        if delimiter != "\t":
            raise DataError(f"the metadata table is not valid CSV: {error}", file.name) from None
        rows = [line.split("\t") for line in lines]  # quotes are ordinary characters in most TSV files
    return [[normalize("NFC", " ".join(cell.replace("\0", "").split())) for cell in row] for row in rows]


def _find_header(lines: list[str], is_metadata: bool) -> tuple[int, str] | None:
    """Return the index and the delimiter of the header line."""
    candidates = [
        (index, delimiter, cells)
        for index, line in enumerate(lines)
        for delimiter in _DELIMITERS
        if len(cells := [name for cell in line.split(delimiter) if (name := cell.strip(' "#'))]) > 1
    ]
    for index, delimiter, cells in candidates:
        if any(map(_KEY_COLUMN.fullmatch, cells)):
            return index, delimiter
    return max(candidates, key=lambda row: len(row[2]))[:2] if is_metadata and candidates else None


def _match_rows(rows: list[list[str]], indices_by_key: dict[str, list[int]]) -> dict[int, dict[str, str]]:
    """Join by the key column that matches most rows. Of a document's several rows, only the common values count."""
    header = [name.lstrip("# ") for name in rows[0]]
    records = [{name: value for name, value in zip(header, row, strict=False) if name and value} for row in rows[1:]]

    def count_matches(column: str) -> int:
        return len({_normalize_key(record.get(column, "")) for record in records} & indices_by_key.keys())

    key_column = max([*filter(_KEY_COLUMN.fullmatch, header), header[0]], key=count_matches)
    records_by_key: dict[str, dict[str, str]] = {}
    for record in records:
        key = _normalize_key(record.pop(key_column, ""))
        previous = records_by_key.get(key, record)
        records_by_key[key] = {name: value for name, value in record.items() if previous.get(name) == value}
    metadata_by_index: dict[int, dict[str, str]] = defaultdict(dict)
    # The most specific key comes last, so that a document's row overrides that of its file.
    for key in sorted(records_by_key, key=lambda key: -len(indices_by_key.get(key, ()))):
        for index in indices_by_key.get(key, ()):
            metadata_by_index[index] |= records_by_key[key]
    return metadata_by_index
