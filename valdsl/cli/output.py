"""Print text and tables to stdout. Control characters and markup in corpus text are never interpreted."""

import io
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import TYPE_CHECKING, TextIO

from rich.cells import cell_len

from valdsl.api.serialization import to_json_data
from valdsl.util.row_formats import to_json_value
from valdsl.util.text import sanitize_text

if TYPE_CHECKING:
    from rich.console import Console

StyledLine = list[tuple[str, str]]  # spans of text, each with a Rich style or ""

_COLUMN_GAP = "  "
_MAX_QUERY_COLUMN_WIDTH = 60  # so that one long value does not widen its whole column
_MIN_WRAPPED_COLUMN_WIDTH = 8


class NumericCell(str):
    """A formatted number. Its column is right-aligned."""


class _SanitizingStream(io.StringIO):
    def write(self, text: str) -> int:
        return sys.stdout.write(sanitize_text(text))


def get_stdout() -> TextIO:
    """Return stdout for data: verbatim to a pipe or file, and without control characters to a terminal."""
    return _SanitizingStream() if sys.stdout.isatty() else sys.stdout


def create_console(stream: TextIO) -> "Console":
    from rich.console import Console  # slow to import, and only a terminal needs it

    return Console(file=stream, markup=False, emoji=False, highlight=False)


def print_text(text: str = "") -> None:
    print(sanitize_text(text))


def print_json(*parts: object, **extra_fields: object) -> None:
    """Print one JSON object with `extra_fields` and the fields of all `parts`."""
    for part in parts:
        extra_fields |= to_json_data(part)
    get_stdout().write(json.dumps(extra_fields, ensure_ascii=False, indent=2) + "\n")


def print_styled_lines(lines: Iterable[StyledLine]) -> None:
    """Print each of `lines` as exactly one line, with its styles if stdout is a terminal."""
    lines = [
        [(sanitize_text(text).replace("\n", " ").replace("\t", " "), style) for text, style in line] for line in lines
    ]
    if sys.stdout.isatty() or os.environ.get("FORCE_COLOR"):
        from rich.text import Text

        text = Text("\n").join(Text.assemble(*line) for line in lines)
        create_console(sys.stdout).print(text, soft_wrap=True)
    else:
        print("\n".join("".join(text for text, _ in line) for line in lines))


def print_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    title: str = "",
    *,
    details: Sequence[Sequence[StyledLine]] = (),
    indent: str = "",
    header_style: str = "bold",
    wrap: bool = True,
    max_padded_width: int = sys.maxsize,
) -> None:
    """Print `rows` aligned under `columns`, with numbers right-aligned and `details[i]` below row `i`.

    With `wrap`, a cell may span several lines and the table is fitted to the terminal. Without it each row is one
    line, which suits `grep`. Rich's own tables are too slow for thousands of rows, and have no detail lines.
    """
    values = [columns, *rows]
    is_numeric = [
        any(isinstance(value, int | Decimal | NumericCell) for value in column) for column in zip(*values, strict=True)
    ]
    texts = [["" if value is None else sanitize_text(str(value)).replace("\t", " ") for value in row] for row in values]
    cells = [[text.split("\n") if wrap else [text] for text in row] for row in texts]
    widths = [
        min(max(cell_len(line) for cell in column for line in cell), max_padded_width)
        for column in zip(*cells, strict=True)
    ]
    if wrap and sys.stdout.isatty():
        widths = _shrink_widths(widths, shutil.get_terminal_size().columns - len(indent))
        cells = [[_wrap_cell(cell, width) for cell, width in zip(row, widths, strict=True)] for row in cells]
    lines: list[StyledLine] = [[(title, "bold")]] if title else []
    for row_index, (row, row_details) in enumerate(zip_longest(cells, [(), *details], fillvalue=())):
        for fragments in zip_longest(*row, fillvalue=""):
            line = _COLUMN_GAP.join(map(_pad_cell, fragments, widths, is_numeric))
            lines.append([(indent + (line if wrap else line.rstrip()), "" if row_index else header_style)])
        lines += [[(f"{indent}    ", ""), *detail] for detail in row_details]
    print_styled_lines(lines)


def print_query_rows(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print SQL values of any type as a table with one line for each row."""
    cells = ([_format_sql_value(to_json_value(value)) for value in row] for row in rows)
    print_table(columns, cells, header_style="", wrap=False, max_padded_width=_MAX_QUERY_COLUMN_WIDTH)


def _format_sql_value(value: object) -> object:
    if isinstance(value, float):
        return NumericCell(f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}")
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, int | None) else str(value).replace("\n", "\\n")


def _shrink_widths(widths: list[int], line_width: int) -> list[int]:
    """Return `widths` with the widest columns narrowed until the table fits `line_width`."""
    available_width = line_width - len(_COLUMN_GAP) * (len(widths) - 1)
    max_width = min(max(widths), line_width)
    while max_width > _MIN_WRAPPED_COLUMN_WIDTH and sum(min(width, max_width) for width in widths) > available_width:
        max_width -= 1
    return [min(width, max_width) for width in widths]


def _wrap_cell(lines: list[str], width: int) -> list[str]:
    return [fragment for line in lines for fragment in textwrap.wrap(line, max(width, 1)) or [""]]


def _pad_cell(text: str, width: int, align_right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if align_right else text + padding
