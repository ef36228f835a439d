"""TSV and CSV, as users and spreadsheets save them, in the rules' own labels: dictionaries and verb lists.

Exports have the same columns, and may also be JSON.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TextIO

from valdsl.dictionaries.base import (
    Argument,
    Dictionary,
    DictionaryBuilder,
    DictionaryFormat,
    ExportSource,
    ReadContext,
    Source,
)
from valdsl.dsl.syntax import parse_frame
from valdsl.util.errors import DataError
from valdsl.util.row_formats import unescape_formula, write_rows
from valdsl.util.text import format_quantity

if TYPE_CHECKING:  # it imports Arrow, which writing does not need
    from valdsl.dictionaries.labels import LabelValidator

_SEPARATORS = "\t;,|"
_MAX_HEADER_ROW = 30
_HEADINGS = {
    "verb": {"verb", "verbs", "lemma", "czasownik", "lemat", "sloveso"},
    "frame": {"frame", "frames", "rama", "ramka", "schemat", "rámec"},
    "decision": {"decision", "decisions", "verdict", "status", "decyzja", "rozhodnutí"},
}
_FRAME = re.compile(r"<empty>|\w+[/(]\S+")  # no verb looks like this
_LABEL = re.compile(r"<empty>|(np|pp|cp)/\w")  # no title looks like this
_EXPORT_COLUMNS = ("verb", "frame", "count", "score")


class Row(NamedTuple):
    first_line: int
    line: int  # the last one, if a quoted cell has line breaks
    cells: list[str]


class Record(NamedTuple):
    first_line: int
    line: int
    cells: list[str]
    header: list[str]  # empty if the file has none
    values: list[str]  # of the requested columns


def read_records(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    """Yield each data row with its `columns`. Without a header, a row must have exactly these columns."""
    expected = f"expected the columns {', '.join(columns)}, separated by tabs, commas or semicolons"
    separator, header_line, indices = detect_layout(source, columns)
    header: list[str] = []
    for first_line, line, cells in iterate_rows(source, separator):
        if line < header_line:
            _check_title_row(source, line, cells, header_line, len(columns))
            continue
        if is_header(cells, header, columns) or line == header_line:  # concatenated files repeat the header
            header, indices = cells, find_columns(cells, columns) or indices
            continue
        if header and (extra_cell := next(filter(None, cells[len(header) :]), "#"))[0] != "#":
            cause = f"extra cell `{extra_cell[:80]}`: the row has {len(cells)} cells and the header has {len(header)}"
            raise DataError(f"{cause}; remove the stray separator, or name the column in the header", source.file, line)
        if not header and (len(cells) > len(columns) or _FRAME.fullmatch(cells[0])):
            raise DataError(f"{expected}; for more columns or another order, add a header", source.file, line)
        selected_cells = [cells[index] if index < len(cells) else "" for index in indices]
        if not all(selected_cells):
            missing = columns[selected_cells.index("")]
            hint = "; the empty frame is written <empty>" if missing == "frame" else ""
            raise DataError(f"no {missing} here: {expected}{hint}", source.file, line)
        if line_break_count := "".join(selected_cells).count("\n"):
            raise DataError(
                "a cell runs over several lines; is a quotation mark left open?", source.file, line - line_break_count
            )
        yield Record(first_line, line, cells, header, selected_cells)


def _check_title_row(source: Source, line: int, cells: list[str], header_line: int, column_count: int) -> None:
    """Reject a row above the header that is an entry, and warn of one that has enough cells to be one."""
    if len(cells) < column_count:
        return
    if column_count > 1 and any(map(_LABEL.match, cells)):
        raise DataError(f"an entry above the header on line {header_line}; move the header up", source.file, line)
    source.add_warning(f"skipped as a title above the header on line {header_line}: `{' '.join(cells)[:80]}`", line)


def is_header(cells: list[str], previous_header: list[str], columns: Sequence[str]) -> bool:
    """In a one-column list, a heading such as `lemma` may be an entry, so only an exact repetition is a header."""
    if len(columns) == 1:
        return cells == previous_header
    return find_columns(cells, columns) is not None and not any(map(_LABEL.match, cells))


def detect_layout(source: Source, columns: Sequence[str]) -> tuple[str, int, Sequence[int]]:
    """Return the separator, the header's line number (0 without a header), and the indices of `columns`."""
    multi_cell_row_counts = {}
    for separator in _SEPARATORS:
        first_rows = list(islice(iterate_rows(source, separator), _MAX_HEADER_ROW))
        for _, line, cells in first_rows:
            if (indices := find_columns(cells, columns)) is not None:
                return separator, line, indices
        multi_cell_row_counts[separator] = sum(len(cells) > 1 for *_, cells in first_rows)
    return max(multi_cell_row_counts, key=multi_cell_row_counts.__getitem__), 0, range(len(columns))


def find_columns(cells: list[str], columns: Sequence[str]) -> list[int] | None:
    lowercase_cells = [cell.lower() for cell in cells]
    indices: list[int] = []
    for column in columns:
        matching_indices = (
            index for index, cell in enumerate(lowercase_cells) if not _HEADINGS[column].isdisjoint(cell.split())
        )
        unused_indices = [index for index in matching_indices if index not in indices]
        if not unused_indices:
            return None
        indices.append(lowercase_cells.index(column) if column in lowercase_cells else unused_indices[0])
    return indices


def iterate_rows(source: Source, separator: str) -> Iterator[Row]:
    """Yield the rows that are neither empty nor comments, without trailing empty cells."""
    reader = csv.reader(io.StringIO(source.text), delimiter=separator, skipinitialspace=True)
    first_line = 1
    try:
        for row in reader:
            cells = [re.sub(r"[ \t]+", " ", cell).strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not _is_comment(cells):
                yield Row(first_line, reader.line_num, [unescape_formula(cell) for cell in cells])
            first_line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{error}; is a quotation mark left open?", source.file, reader.line_num) from error


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "%", "sep="))


def read_table(source: Source, context: ReadContext) -> Dictionary:
    slots, validator = context.slots, context.validator
    builder = DictionaryBuilder(source.file)
    slot_arguments = {name.lower(): Argument(name, tuple(sorted(labels))) for name, labels in slots.items()}
    unknown_labels: dict[int, str] = {}  # the first of each row, by line number
    for _, line, _, _, (verb, frame) in read_records(source, ("verb", "frame")):
        labels = parse_labels(frame, source, line)
        arguments = [slot_arguments.get(label.lower()) or _parse_position(label) for label in labels]
        fillers = [
            label for argument in arguments if argument.name.lower() not in slot_arguments for label in argument.labels
        ]
        if unknown_label := _find_unknown_label(fillers, validator):
            unknown_labels[line] = unknown_label
        builder.add_entry(verb, [builder.add_position([argument]) for argument in arguments], line)
    if validator and unknown_labels:
        line, label = next(iter(unknown_labels.items()))
        summary = f"{format_quantity(len(unknown_labels), 'row')} with a label that the rules cannot produce"
        source.add_warning(f"{summary}; the first is `{label[:80]}`{validator.suggest_label(label)}", line)
    return builder.build_dictionary()


def _parse_position(text: str) -> Argument:
    """Parse a label, or several that are joined by `|`. No label fills the position `?`."""
    return Argument(text, tuple(sorted(set(text.split("|")) - {"?", ""})))


def read_verbs(source: Source) -> list[str]:
    verbs = list(dict.fromkeys(record.values[0] for record in read_records(source, ("verb",))))
    if not verbs:
        raise DataError("the list has no verbs", source.file)
    return verbs


def _find_unknown_label(labels: list[str], validator: "LabelValidator | None") -> str | None:
    return next((label for label in labels if not validator.is_known(label)), None) if validator else None


def parse_labels(frame: str, source: Source, line: int) -> list[str]:
    labels = parse_frame(frame)
    if not all(labels):
        raise DataError(f"a `+` in `{frame}` has no label beside it", source.file, line)
    return labels


def _write_entries(row_format: str, out: TextIO, source: ExportSource) -> None:
    write_rows(out, row_format, _EXPORT_COLUMNS, source.list_frames())


def _is_tabular(first_lines: Sequence[str]) -> bool:
    """Accept any text but XML and JSON, so that `read_table` can report what is wrong with it."""
    first_line = first_lines[0].strip()
    return not first_line.startswith(("<?xml", "[{", '{"')) and first_line not in ("[", "{")


TSV = DictionaryFormat("tsv", _is_tabular, read_table, partial(_write_entries, "tsv"))  # reads any separator
CSV = DictionaryFormat("csv", write=partial(_write_entries, "csv"))
JSON = DictionaryFormat("json", write=partial(_write_entries, "json"))
