"""Dictionary entries, and the text of a schema, such as `subj{np/nom} + {np/acc=uwaga} + {pp/na/acc; cp/że}?`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from valdsl.dsl.syntax import EMPTY_FRAME

MAX_POSITIONS = 16  # matching a frame tries every subset of its positions

_POSITION = re.compile(r"\s*(subj)?\s*\{((?:\\.|[^{}\\])*)\}\s*(\?)?\s*(?:\+(?=.*\S)|\Z)", re.IGNORECASE)
_ALTERNATIVES = re.compile(r"(?:\\.|[^;\\])+")
_ALTERNATIVE = re.compile(r"((?:\\.|[^=\\])+)(?:=(.+))?")


@dataclass(frozen=True)
class Alternative:
    label: str
    lexeme: str | None = None  # the lemma of a fixed head, as in an idiom
    form: str | None = None  # that head's commonest word form
    count: float = 0


@dataclass(frozen=True)
class Position:
    alternatives: tuple[Alternative, ...]
    optional: bool = False
    function: str | None = None  # "subj" or None


@dataclass(frozen=True)
class Schema:
    index: int
    count: float
    share: float | None  # of the predicate's uses
    score: float | None
    decided_by: str
    subjectless: bool
    idiom: bool
    frames: list[str]  # the accepted frames that it merges
    positions: tuple[Position, ...]

    @property
    def text(self) -> str:
        return format_schema(self.positions)


@dataclass(frozen=True)
class Entry:
    verb: str
    count: float
    aspects: list[str]
    schemata: tuple[Schema, ...]


@dataclass(frozen=True)
class Filler:
    function: str | None
    label: str
    lemma: str
    count: float
    log_dice: float


Segment = tuple[str, str | None, bool]  # text, a dependent's label, and whether it is the predicate
Sentence = Sequence[Segment]


@dataclass(frozen=True)
class Article:
    """An entry with the evidence that an export shows."""

    entry: Entry
    fillers: Sequence[Filler]
    examples: Mapping[int, Sequence[Sentence]]  # by schema index
    notes: Sequence[tuple[str, str]]  # what a decision covers, and its note

    def list_fillers(self, position: Position, alternative: Alternative) -> list[Filler]:
        slot = position.function, alternative.label
        return [] if alternative.lexeme else [item for item in self.fillers if (item.function, item.label) == slot]


def format_schema(positions: Iterable[Position]) -> str:
    return " + ".join(map(_format_position, positions)) or EMPTY_FRAME


def parse_schema(text: str) -> list[Position]:
    """Return the positions in `text`. Raises ValueError if `text` is not a schema."""
    positions, offset = [], 0
    while offset < len(text) and text.strip().lower() != EMPTY_FRAME:
        match = _POSITION.match(text, offset)
        alternatives = tuple(map(_parse_alternative, _ALTERNATIVES.findall(match[2]))) if match else ()
        if not match or not alternatives:
            raise ValueError(f"expected a position such as `{{np/acc; cp/że}}?`, not `{text[offset:].strip()[:80]}`")
        positions.append(Position(alternatives, bool(match[3]), match[1] and "subj"))
        if len(positions) > MAX_POSITIONS:
            raise ValueError(f"a schema may have at most {MAX_POSITIONS} positions")
        offset = match.end()
    return positions


def get_schema_key(positions: Sequence[Position]) -> str:
    """Return a text that is equal for schemata that differ only in the order of positions and alternatives."""
    ordered = (replace(position, alternatives=tuple(sorted(position.alternatives, key=str))) for position in positions)
    return format_schema(sorted(ordered, key=_format_position))


def _format_position(position: Position) -> str:
    alternatives = (
        "=".join(re.sub(r"[\\{};=]", r"\\\g<0>", part) for part in (item.label, item.lexeme) if part)
        for item in position.alternatives
    )
    return f"{position.function or ''}{{{'; '.join(alternatives)}}}{'?' * position.optional}"


def _parse_alternative(text: str) -> Alternative:
    if not (match := _ALTERNATIVE.fullmatch(text.strip())):
        raise ValueError(f"expected a label, or a label and `=lexeme`, not `{text.strip()[:80]}`")
    label, lexeme = (re.sub(r"\\(.)", r"\1", part.strip()) for part in match.groups(""))
    return Alternative(label, lexeme or None)
