"""The syntax tree of tests and patterns, with names resolved and values checked, and the notation of frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, is_dataclass
from typing import Generic, Literal, TypeVar

T = TypeVar("T")

# Attributes that every corpus has. The first four are the same in all of a word's readings.
WORD_ATTRIBUTES = ("orth", "lower", "rel", "misc")
LEMMA_PRIOR, LEMMA_PRIOR_VALUES = "lemma_prior", ("high", "low")
STRING_ATTRIBUTES = (*WORD_ATTRIBUTES, "base", "tag", LEMMA_PRIOR)

EMPTY_FRAME = "<empty>"


@dataclass(frozen=True)
class And(Generic[T]):
    parts: tuple[T, ...] = ()  # true if empty


@dataclass(frozen=True)
class Or(Generic[T]):
    parts: tuple[T, ...] = ()


@dataclass(frozen=True)
class Not(Generic[T]):
    part: T


@dataclass(frozen=True)
class Compare:
    """The attribute is one of `values` or, given `regex`, matches it in full."""

    attribute: str
    values: tuple[str, ...] = ()  # sorted
    regex: str | None = None


@dataclass(frozen=True)
class IsChosen:
    """The reading is the one that the tagger chose."""


Predicate = Compare | IsChosen | And["Predicate"] | Or["Predicate"] | Not["Predicate"]
Quantifier = Literal["every", "some", "chosen"]


@dataclass(frozen=True)
class Readings:
    """A test on the readings of an item's head word, or of the word that its `label` points to."""

    quantifier: Quantifier
    predicate: Predicate
    label: str | None = None


@dataclass(frozen=True)
class PhraseType:
    """The item is a phrase of this name, or `word` (a token in no phrase), `any` item, or the sentence's `edge`."""

    name: str


@dataclass(frozen=True)
class Has:
    label: str


Test = Readings | PhraseType | Has | And["Test"] | Or["Test"] | Not["Test"]

WORD, ANY, EDGE = PhraseType("word"), PhraseType("any"), PhraseType("edge")
NEVER: Test = Or()


@dataclass(frozen=True)
class Item:
    test: Test
    text: str = field(repr=False)  # as written, for `explain`
    label: str | None = None


@dataclass(frozen=True)
class Series:
    parts: tuple[Pattern, ...] = ()


@dataclass(frozen=True)
class Choice:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True)
class Repeat:
    part: Pattern
    min_count: int
    max_count: int | None


Pattern = Item | Series | Choice | Repeat


def find_all(node_class: type[T], tree: object) -> Iterator[T]:
    """Yield the outermost instances of `node_class` in `tree`: a test, pattern, rule or grammar."""
    if isinstance(tree, node_class):
        yield tree
    elif isinstance(tree, tuple) or is_dataclass(tree):
        for part in tree if isinstance(tree, tuple) else vars(tree).values():
            yield from find_all(node_class, part)


def may_be_empty(pattern: Pattern) -> bool:
    match pattern:
        case Item():
            return False
        case Repeat(part, least):
            return least == 0 or may_be_empty(part)
        case Series(parts):
            return all(map(may_be_empty, parts))
        case Choice(parts):
            return any(map(may_be_empty, parts))


def format_frame(labels: Iterable[str]) -> str:
    """Return `labels` sorted and joined by `+`."""
    return "+".join(sorted(labels)) or EMPTY_FRAME


def parse_frame(frame: str) -> list[str]:
    return [] if frame.lower() == EMPTY_FRAME else [label.strip() for label in frame.split("+")]
