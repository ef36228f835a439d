"""A checked rule file. `Grammar` determines the observations; `RuleFile` adds settings, inputs and tests."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from valdsl.dsl.settings import Settings
from valdsl.dsl.syntax import ANY, NEVER, Compare, Pattern, Predicate, Series, Test, find_all
from valdsl.dsl.tagsets import Tagsets
from valdsl.util.errors import SourceLocation

HEAD = "head"
GOVERNOR = "governor"  # marks the verb among its dependents, under tree rules
NO_SUBJECT = "<none>"  # the value of `add subject nothing`
MAX_FIELDS = 6


@dataclass(frozen=True)
class Agreement:
    attributes: tuple[str, ...]
    labels: tuple[str, ...] = ()  # if empty: the whole match, without its context


@dataclass(frozen=True)
class Action:
    action_type: Literal["keep", "drop", "link", "remove"]
    target: str  # a label of the rule
    test: Test = ANY  # for keep and drop
    name: str = ""  # for link: `target.name` is set to `source`; a mark is a link to the item itself
    source: str = ""


@dataclass(frozen=True)
class Rule:
    rule_type: Literal["rule", "clause", "match"]
    name: str
    location: SourceLocation = field(repr=False)
    pattern: Pattern
    after: Pattern = field(default_factory=Series)
    before: Pattern = field(default_factory=Series)
    agreements: tuple[Agreement, ...] = ()
    actions: tuple[Action, ...] = ()
    repeats: bool = False
    agreement_prunes: bool = True
    skip_reason: str | None = None  # its matches are reported as skipped, for this reason


@dataclass(frozen=True)
class Field:
    label: str | None
    attribute: str
    is_optional: bool = False  # then a missing or ambiguous value is left out, with `prefix` and `suffix`
    prefix: str = ""
    suffix: str = ""


Template = tuple[str | Field, ...]
Rewrites = tuple[tuple[str, str], ...]  # regular expressions and their replacements


@dataclass(frozen=True)
class CueLine:
    item: Test | None  # None for `add`, which labels the verb itself
    verb: Test
    outcomes: tuple[Template | None, ...]  # several split the cue's weight; None gives no label
    note: Template | None
    location: SourceLocation = field(repr=False)
    name: str = field(repr=False)  # as `rule_hits` shows it
    is_conditional: bool = field(default=False, repr=False)  # it ends in `when $parameter`
    feature: tuple[str, str] | None = None  # ("subject" or "aspect", value); such a line gives no label
    anchor: str | None = None  # for `add`: the verb's link to the word that the label belongs to


@dataclass(frozen=True)
class Cue:
    verb: Test = NEVER
    lemmas: tuple[tuple[Test, Template], ...] = ()
    negated: Test = NEVER
    skips: tuple[tuple[Test, str], ...] = ()
    lines: tuple[CueLine, ...] = ()
    distinct: bool = False
    gold_argument: Test = NEVER
    gold_adjunct: Test = NEVER


@dataclass(frozen=True)
class BaseCleanup:
    """The readings that satisfy `condition` get their attribute `source`, rewritten, as their base."""

    rewrites: Rewrites
    source: str
    condition: Predicate


@dataclass(frozen=True)
class PathStep:
    axis: str  # `child`, `parent`, `sibling`, `self` or the name of a link
    test: Test
    side: Literal["left", "right"] | None = None
    is_optional: bool = False
    repeats: bool = False


TreeOperation = Literal["link", "link_every", "link_none", "keep", "add_dependents"]


@dataclass(frozen=True)
class TreeStatement:
    """It runs on each node that passes `condition`. A mark is a link with an empty path."""

    operation: TreeOperation
    location: SourceLocation = field(repr=False)
    condition: Test
    label: str | None = None
    path: tuple[PathStep, ...] = ()


@dataclass(frozen=True)
class TreeRules:
    statements: tuple[TreeStatement, ...] = ()
    throughs: tuple[tuple[Test, str], ...] = ()
    coordination: Test = NEVER
    member: Test = NEVER


@dataclass(frozen=True)
class Grammar:
    """Its `repr` does not depend on file names, comments or whitespace, so it identifies the compiled rules."""

    tagsets: Tagsets
    base_cleanups: tuple[BaseCleanup, ...] = ()
    lemma_rewrites: Rewrites = ()
    label_rewrites: Rewrites = ()
    corpus_errors: tuple[tuple[Predicate, str], ...] = ()
    rules: tuple[Rule, ...] = ()
    split: Test = NEVER
    trees: TreeRules | None = None
    cue: Cue = field(default_factory=Cue)
    records_arguments: bool = True

    @property
    def counted_rules(self) -> list[tuple[str, SourceLocation]]:
        """The name and location of each rule and then of each cue line, in the order of their hit counters."""
        return [(rule.name, rule.location) for rule in self.rules] + [
            (line.name, line.location) for line in self.cue.lines
        ]

    @property
    def uses_lemmas(self) -> bool:
        return "base" in {test.attribute for test in find_all(Compare, self)} | {
            part.attribute for part in find_all(Field, self)
        }


@dataclass(frozen=True)
class RuleTest:
    """A `test`. With neither `pattern` nor `cues`, it only asserts whether its rule matches."""

    text: str
    location: SourceLocation
    rule_index: int | None  # index into the grammar's rules
    matches: bool = True
    pattern: Pattern | None = None
    cues: tuple[str, ...] | None = None


@dataclass(frozen=True)
class UnusedName:
    definition_type: str
    name: str
    location: SourceLocation


@dataclass(frozen=True)
class RuleFile:
    path: Path
    files: dict[Path, str]  # the text of this file and of each file that it uses
    parameters: dict[str, str]
    grammar: Grammar
    settings: Settings
    corpus: tuple[Path, ...]
    columns: tuple[str, ...]
    analyzer: str | None  # the default for `--analyzer`
    sample: Path | None  # the corpus for a run that has no other
    sample_golds: tuple[Path, ...]
    tests: tuple[RuleTest, ...]
    unused: tuple[UnusedName, ...]
