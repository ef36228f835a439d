"""Rows as TSV, CSV or JSON text."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TextIO

_FORMULA_PREFIX = re.compile(r"'*\s*[=+\-@#%]")  # or the start of a comment


def escape_formula(cell: str) -> str:
    """Prefix `cell` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{cell}" if _FORMULA_PREFIX.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Invert `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA_PREFIX.match(cell) else cell


def write_rows(out: TextIO, format: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Stream `rows` to `out`: under a header if `format` is "tsv" or "csv", as an array of objects if it is "json"."""
    if format == "json":
        out.write("[")
        for row_index, row in enumerate(rows):
            out.write(f"{',' if row_index else ''}\n{_format_json(dict(zip(columns, row, strict=True)))}")
        out.write("\n]\n")
    else:
        writer = csv.writer(out, delimiter="\t" if format == "tsv" else ",", lineterminator="\n")
        writer.writerow(map(escape_formula, columns))
        writer.writerows(map(_format_cell, row) for row in rows)


def to_json_value(value: object) -> object:
    """Convert `value` for JSON. Counts are doubles, since cue weights may be split; whole ones become integers."""
    match value:
        case float():
            if value.is_integer() and abs(value) < 2**53:
                return int(value)
            return value if math.isfinite(value) else None
        case Decimal():
            return to_json_value(float(value))
        case list() | tuple():
            return [to_json_value(item) for item in value]
        case dict():
            return {str(key): to_json_value(item) for key, item in value.items()}
    return value


def _format_json(value: object) -> str:
    return json.dumps(to_json_value(value), ensure_ascii=False, default=str)


def _format_cell(value: object) -> object:
    if isinstance(value, str):
        return escape_formula(value)
    if isinstance(value, bool | list | tuple | dict):
        return _format_json(value)
    json_value = to_json_value(value)
    return value if json_value is None else json_value
