"""Text at the program's boundary: decoding of input files, and sanitized terminal messages."""

import json
import re
import sys
from unicodedata import combining, normalize

from valdsl.util.errors import DataError


class DecodeError(DataError):
    """Input that is not valid text."""

    line_prefix = ""  # the text of `line` before the first invalid byte


def decode_text(data: bytes, file: object = None, first_line: int = 1) -> str:
    """Decode `data` as UTF-8, or as its byte order mark says. Errors name `file`, and count lines from `first_line`."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as cause:
        lines = cause.object[: cause.start].decode(cause.encoding, "replace").split("\n")
        error = DecodeError("not UTF-8 text; save it as UTF-8", file, first_line + len(lines) - 1)
        error.line_prefix = lines[-1]
        raise error from None


_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def sanitize_text(text: str) -> str:
    """Replace each control character in `text` with U+FFFD, which preserves offsets."""
    return _CONTROL_CHARACTER.sub("\ufffd", text)


def print_message(message: str) -> None:
    """Print `message` to stderr, which keeps it apart from results."""
    print(sanitize_text(message), file=sys.stderr)


def format_count(number: float) -> str:
    """Format `number`, which is fractional if a cue's weight is split among several frames."""
    return f"{number:,.0f}" if number >= 100 else f"{round(number, 2):g}"


def format_quantity(number: float, noun: str) -> str:
    return f"{format_count(number)} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def strip_accents(text: str) -> str:
    return text if text.isascii() else "".join(letter for letter in normalize("NFD", text) if not combining(letter))
