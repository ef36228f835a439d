"""The `DictionaryFormat` interface: the source text that a format reads, and the dictionary that it returns."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol, TextIO

from valdsl.dictionaries.schemata import MAX_POSITIONS, Article, Entry
from valdsl.util.errors import DataError

if TYPE_CHECKING:  # it imports Arrow, which writing does not need
    from valdsl.dictionaries.labels import LabelValidator

Slots = Mapping[str, tuple[str, ...]]  # open positions, and the labels that fill each


@dataclass(frozen=True, order=True)
class Argument:
    name: str
    labels: tuple[str, ...]  # any of these fills the argument; empty if the phrase has no label


Position = tuple[Argument, ...]  # alternatives, sorted


@dataclass(frozen=True)
class Dictionary:
    entries: list[tuple[str, tuple[str, ...]]]  # a verb, and the sorted names of a frame's positions
    positions: dict[str, Position]
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    """The decoded text of an input file, and the warnings that its reader adds."""

    file: str  # as named in messages
    text: str  # in NFC, with plain spaces and line feeds
    warnings: list[str] = field(default_factory=list)

    def add_warning(self, message: str, line: int) -> None:
        self.warnings.append(f"{self.file}:{line}: {message}")

    def iterate_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and text of each line that is neither blank nor a `%` comment."""
        for line_number, line in enumerate(self.text.split("\n"), 1):
            if line.strip()[:1] not in ("", "%"):
                yield line_number, line


class ReadContext(NamedTuple):
    slots: Slots  # as the rule file declares them
    realizations: Source | None  # a release's list of the phrases that fill each slot
    validator: "LabelValidator | None"


class LexiconEntry(NamedTuple):
    verb: str
    frame: str
    use_count: float
    score: float | None


class ExportSource(Protocol):
    """A run's data, of which a format loads what it writes."""

    def list_frames(self) -> list[LexiconEntry]: ...

    def list_entries(self) -> list[Entry]: ...

    def iterate_articles(self) -> Iterator[Article]: ...

    def get_language(self) -> str:
        """Return a BCP 47 tag, which is `und` unless the rules give one."""


@dataclass(frozen=True)
class DictionaryFormat:
    """A file format. `read` or `write` is None if the format does not support it."""

    name: str  # for `export --format`
    matches: Callable[[Sequence[str]], bool] = lambda first_lines: False  # detects the format by content
    read: Callable[[Source, ReadContext], Dictionary] | None = None
    write: Callable[[TextIO, ExportSource], None] | None = None


def matches_most_lines(pattern: re.Pattern[str], lines: Sequence[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(line)) for line in lines) >= len(lines)


class DictionaryBuilder:
    def __init__(self, file: str) -> None:
        self._file = file
        self._entries: dict[tuple[str, tuple[str, ...]], None] = {}
        self._positions: dict[str, Position] = {}

    def add_position(self, alternatives: Iterable[Argument]) -> str:
        """Register the position that any of `alternatives` fills, and return its name."""
        arguments = tuple(sorted(set(alternatives)))
        name = "|".join(argument.name for argument in arguments)
        self._positions[name] = arguments
        return name

    def add_entry(self, verb: str, positions: list[str], line: int) -> None:
        if len(positions) > MAX_POSITIONS:
            raise DataError(f"a frame may have at most {MAX_POSITIONS} positions", self._file, line)
        self._entries[verb, tuple(sorted(positions))] = None

    def build_dictionary(self) -> Dictionary:
        if not self._entries:
            raise DataError("the dictionary has no entries", self._file)
        return Dictionary(list(self._entries), self._positions)
