"""A rule file's settings: the columns of vertical files, and the parameters of the stages after matching."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from valdsl.util.errors import UsageError, format_suggestion

COLUMNS = ("orth", "base", "lempos", "tag", "pos", "feats", "id", "head", "rel", "misc", "_")

Value = float | str


@dataclass(frozen=True)
class Option:
    """A parameter of a method: a number from `low` to `high`, or one of `words`."""

    default: Value
    low: float | None = None  # bounds are inclusive; without them the option takes no number
    high: float | None = None
    words: tuple[str, ...] = ()


Signatures = Mapping[str, Mapping[str, Option]]  # the options of each method, in the order of positional arguments

ANNOTATION_METHODS: Signatures = {"longest_frame": {}, "each_argument": {}}


@dataclass(frozen=True)
class Method:
    """A method with its option values, as a rule file calls it."""

    name: str
    options: dict[str, Value] = field(default_factory=dict)  # complete: defaults are filled in


@dataclass(frozen=True)
class MethodCatalog:
    """The methods that a rule file can name. The selection package defines them, and the caller passes them."""

    selection: Signatures  # for `select` and `compare`
    inheritance: Signatures  # for `inherit`
    default_selection: Method


def create_method(name: str, options: Mapping[str, Option], arguments: Mapping[str, Value]) -> Method:
    return Method(name, {key: arguments.get(key, option.default) for key, option in options.items()})


@dataclass(frozen=True)
class Threshold:
    """A minimum count: absolute, or per million tokens of the corpus."""

    amount: float = 0
    per_million: bool = False
    at_least: float = 0

    def resolve_count(self, token_count: int) -> int:
        return round(max(self.at_least, self.amount * token_count / 1e6 if self.per_million else self.amount))


@dataclass(frozen=True)
class Cutoff:
    frame: Threshold = Threshold()  # occurrences of the frame with any verb
    pair: Threshold = Threshold()  # of the frame with this verb
    verb: Threshold = Threshold()  # of the verb

    def resolve_counts(self, token_count: int) -> tuple[int, ...]:
        """Return the minimum frame, pair and verb counts for a corpus of `token_count` tokens."""
        return tuple(threshold.resolve_count(token_count) for threshold in (self.frame, self.pair, self.verb))


@dataclass(frozen=True)
class Settings:
    """The parameters of selection and evaluation. Changing them never requires matching the corpus again."""

    select: Method
    compare: tuple[Method, ...] = ()
    cutoff: Cutoff = Cutoff()
    compare_cutoffs: tuple[Cutoff, ...] = ()
    inherit: Method | None = None
    annotate: Method = field(default_factory=lambda: Method("longest_frame"))
    golds: tuple[Path, ...] = ()
    calibrate: tuple[Path, ...] = ()
    verbs: Path | None = None  # limits the evaluation
    decisions: Path | None = None  # the user's accept and reject decisions
    scope: str = ".*"  # RE2, matched against a whole label; frames with other labels are not evaluated
    whole_frame_scope: str = ".*"  # narrows `scope` for the whole-frame measure, `frames-np-pp`
    slots: dict[str, tuple[str, ...]] = field(default_factory=dict)  # open gold positions, and their fillers
    # Named lists of (RE2 pattern, value) for SQL to use; the first pattern that matches a whole string wins.
    maps: dict[str, tuple[tuple[str, str], ...]] = field(default_factory=dict)


def check_columns(columns: Sequence[str]) -> None:
    for column in columns:
        if column not in COLUMNS:
            hint = format_suggestion({"word": "orth", "form": "orth", "lemma": "base"}.get(column, column), COLUMNS)
            raise UsageError(f"no column is called `{column}` ({', '.join(COLUMNS)}){hint}")
        if column != "_" and columns.count(column) > 1:
            raise UsageError(f"the column `{column}` is named twice")
    if columns and "orth" not in columns:
        raise UsageError("one of the columns must be `orth`")
