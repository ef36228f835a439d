"""Convert parse trees to checked regular expressions, token tests and patterns."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import cast, get_args

import pyarrow as pa
import pyarrow.compute as pc

from valdsl.dsl.names import SymbolTable
from valdsl.dsl.nodes import Node
from valdsl.dsl.parser import parse_string
from valdsl.dsl.syntax import (
    ANY,
    LEMMA_PRIOR,
    LEMMA_PRIOR_VALUES,
    STRING_ATTRIBUTES,
    WORD,
    And,
    Choice,
    Compare,
    Has,
    Item,
    Not,
    Or,
    Pattern,
    PhraseType,
    Predicate,
    Quantifier,
    Readings,
    Repeat,
    Series,
    T,
    Test,
    find_all,
)
from valdsl.dsl.tagsets import POS, Tagsets
from valdsl.util.errors import format_suggestion

MAX_REPEAT = 100
MAX_PARTS = 5000  # per pattern, with names and counted repeats expanded
MAX_NESTING = 100
_ATTRIBUTE_SYNONYMS = {"lemma": "base", "word": "orth", "form": "orth", "deprel": "rel", "upos": "pos"}
_REGEX_SYNTAX = re.compile(r"\w\.[*+]|\.[*+]\w|^\w+(\|\w+)+$")
_LETTERS = r"\pL\pM\pN_"
_CLASS_OR_ESCAPE = re.compile(r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\.")


def parse_regex(node: Node) -> str:
    """Return the validated expression in the syntax of RE2, which takes linear time on any text."""
    regex = _CLASS_OR_ESCAPE.sub(_expand_word_classes, node.text[1:-1])
    try:
        _validate_regex(regex)
    except pa.ArrowInvalid as error:
        raise node.create_error(f"this regular expression is not valid: {str(error).partition(': ')[2]}") from None
    return regex


@lru_cache(maxsize=1024)  # a `let` is parsed at each use
def _validate_regex(regex: str) -> None:
    pc.match_substring_regex(pa.array(["x"]), regex)


def parse_rewrites(statement: Node) -> tuple[tuple[str, str], ...]:
    """Return the pairs of the `/pattern/ -> "replacement"` lines in `statement`."""
    rewrites = []
    for pattern, replacement in statement.find_children("rewrite"):
        rewrites.append((parse_regex(pattern), parse_string(replacement)))
        try:
            pc.replace_substring_regex(pa.array(["x"]), *rewrites[-1])
        except pa.ArrowInvalid as error:
            raise replacement.create_error(f"this replacement is not valid: {str(error).partition(': ')[2]}") from None
    return tuple(rewrites)


def _expand_word_classes(token: re.Match[str]) -> str:
    """Make `\\w` and `\\W` Unicode-aware: in RE2 they cover only ASCII."""
    if token[0].startswith("["):
        return re.sub(r"\\.", lambda escape: _LETTERS if escape[0] == r"\w" else escape[0], token[0])
    return {r"\w": f"[{_LETTERS}]", r"\W": f"[^{_LETTERS}]"}.get(token[0], token[0])


class PatternParser:
    def __init__(self, symbols: SymbolTable, tagsets: Tagsets) -> None:
        self.symbols, self.tagsets = symbols, tagsets
        self._part_count = self._depth = 0
        self._set_comparisons: dict[tuple[str, str], Compare] = {}  # by attribute and set name

    def parse_pattern(self, node: Node) -> Pattern:
        return _map_items(self._parse_root(node), lambda item: replace(item, test=_restrict_to_words(item.test)))

    def parse_test(self, node: Node) -> Test:
        """Parse a test on any item of a sentence: brackets match only words, unless they refine a phrase."""
        return _restrict_to_words(self.parse_head_test(node))

    def parse_head_test(self, node: Node) -> Test:
        """Parse a test on an item that is already matched: brackets apply to its head word."""
        return _require_test(self._parse_root(node), node)

    def _parse_root(self, node: Node) -> Pattern:
        self._part_count = self._depth = 0
        return self._parse_node(node)

    def _parse_node(self, node: Node) -> Pattern:
        self._depth += 1
        self._count_parts(1, node)
        pattern = self._build_pattern(node)
        self._depth -= 1
        return pattern

    def _count_parts(self, part_count: int, node: Node) -> None:
        self._part_count += part_count
        if self._part_count > MAX_PARTS:
            raise node.create_error(f"when expanded, this pattern has more than {MAX_PARTS} parts")
        if self._depth > MAX_NESTING:
            raise node.create_error(f"when expanded, this pattern is nested more than {MAX_NESTING} deep")

    def _build_pattern(self, node: Node) -> Pattern:
        match node.node_type:
            case "name" | "NAME" | "REFINED_NAME":
                return self._parse_reference(node)
            case "series":
                return Series(tuple(map(self._parse_node, node)))
            case "choice":
                parts = tuple(map(self._parse_node, node))
                tests = [part.test for part in parts if isinstance(part, Item) and not part.label]
                return Item(Or(tuple(tests)), node.text) if len(tests) == len(parts) else Choice(parts)
            case "labeled":
                return self._parse_labeled(*node)
            case "repeat":
                return self._parse_repeat(*node)
            case "form":
                return Item(Readings("some", Compare("lower", (parse_string(node).lower(),))), node.text)
            case "opposite":
                return Item(Not(self._parse_item_test(*node)), node.text)
            case "both" | "refined":
                return Item(And(tuple(map(self._parse_item_test, node))), node.text)
        return Item(self._parse_bracket(*node), node.text)

    def _parse_item_test(self, node: Node) -> Test:
        return _require_test(self._parse_node(node), node)

    def _parse_reference(self, node: Node) -> Pattern:
        if self.symbols.is_phrase_type(node.text):
            return Item(PhraseType(node.text), node.text)
        with self.symbols.expand_reference("let", node) as definition:
            pattern = self._parse_node(definition)
        return replace(pattern, text=node.text) if isinstance(pattern, Item) else pattern

    def _parse_labeled(self, label: Node, node: Node) -> Pattern:
        pattern = self._parse_node(node)
        if inner_label := next((item.label for item in find_all(Item, pattern) if item.label), None):
            raise label.create_error(f"an item takes one label, and this one already has `{inner_label}`")
        return _map_items(pattern, lambda item: replace(item, label=label.text))

    def _parse_repeat(self, node: Node, operator: Node) -> Pattern:
        bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(operator.text) or re.sub(r"[{}\s]", "", operator.text)
        counts = bounds.split(",")
        if any(len(count) > 9 or int(count or 0) > MAX_REPEAT for count in counts):
            raise operator.create_error(f"a count may be {MAX_REPEAT} at most")
        min_count, max_count = int(counts[0]), int(counts[-1]) if counts[-1] else None
        if max_count is not None and max_count < max(min_count, 1):
            raise operator.create_error("the greatest count must be at least 1, and no less than the least")
        initial_part_count = self._part_count
        part = self._parse_node(node)
        self._count_parts((self._part_count - initial_part_count) * ((max_count or min_count + 1) - 1), operator)
        return Repeat(part, min_count, max_count)

    def _parse_bracket(self, quantifier: Node | None, reading: Node | None) -> Test:
        quantifier_name = self._parse_quantifier(quantifier)
        if reading is None:
            return Readings(quantifier_name, And()) if quantifier else ANY
        by_label: dict[str | None, list[Predicate]] = {}
        tests: list[Test] = []
        for part in reading.children if reading.node_type == "reading_and" else [reading]:
            labels = {self._parse_field_label(field) for field in part.find_subtrees("field")}
            if not labels:
                tests.append(self._parse_mark_test(part))
            elif len(labels) > 1 or part.find_subtrees("has"):
                raise part.create_error(
                    "join conditions on different words with `and`, or put them in brackets of their own"
                )
            else:
                by_label.setdefault(labels.pop(), []).append(self._parse_predicate(part))
        tests += [Readings(quantifier_name, _join_conjuncts(parts), label) for label, parts in by_label.items()]
        return tests[0] if len(tests) == 1 else And(tuple(tests))

    def _parse_quantifier(self, node: Node | None) -> Quantifier:
        if node is None:
            return "some"
        value = self.symbols.resolve_parameter(node)
        if value.text not in get_args(Quantifier):
            hint = format_suggestion(value.text, get_args(Quantifier))
            raise value.create_error(f"`{node.text}` must be `every`, `some` or `chosen`{hint}")
        return cast(Quantifier, value.text)

    def _parse_field_label(self, field: Node) -> str | None:
        label, _ = field
        return self.symbols.check_label(label.text, label) if label else None

    def _parse_mark_test(self, node: Node) -> Test:
        if node.node_type == "has":
            (label,) = node
            return Has(self.symbols.check_label(label.text, label))
        return _apply_connective(node, tuple(map(self._parse_mark_test, node)))

    def _parse_predicate(self, node: Node) -> Predicate:
        self._count_parts(1, node)
        if node.node_type.startswith("reading_"):
            return _apply_connective(node, tuple(map(self._parse_predicate, node)))
        (_, name), operator, operand = node
        attribute = self.resolve_attribute(name.text, name)
        if node.node_type == "matches":
            compare = Compare(attribute, regex=parse_regex(operand))
        elif operand.node_type == "NAME":
            compare = self._parse_set_membership(attribute, operand)
        else:
            compare = self._parse_membership(
                attribute, operand.children if operand.node_type == "values" else [operand]
            )
        return Not(compare) if operator and operator.text in ("!=", "!~", "not") else compare

    def resolve_attribute(self, name: str, node: Node) -> str:
        declared_names = [*STRING_ATTRIBUTES, *self.tagsets.attributes]
        attribute = POS if name == "class" else name
        if attribute not in declared_names:
            hint = format_suggestion(_ATTRIBUTE_SYNONYMS.get(name, name), declared_names)
            tagset_hint = "" if self.tagsets.by_name else ' (no tagset is declared: `use "tagsets/polish.vrules"`, say)'
            raise node.create_error(f"there is no attribute `{name}`{tagset_hint}{hint}")
        return attribute

    def _parse_set_membership(self, attribute: str, name: Node) -> Compare:
        if (attribute, name.text) not in self._set_comparisons:
            with self.symbols.expand_reference("set", name) as values:
                self._set_comparisons[attribute, name.text] = self._parse_membership(attribute, values.children)
        return self._set_comparisons[attribute, name.text]

    def _parse_membership(self, attribute: str, nodes: list[Node]) -> Compare:
        return Compare(attribute, tuple(sorted({self._parse_value(attribute, node) for node in nodes})))

    def _parse_value(self, attribute: str, node: Node) -> str:
        value = parse_string(node)
        if _REGEX_SYNTAX.search(value):  # CQP syntax, which would silently match nothing here
            raise node.create_error(
                f"`=` compares plain text; for a regular expression, write `{attribute} ~ /{value}/`"
            )
        if attribute in STRING_ATTRIBUTES and attribute != LEMMA_PRIOR:
            return value.lower() if attribute == "lower" else value
        declared_names = LEMMA_PRIOR_VALUES if attribute == LEMMA_PRIOR else self.tagsets.attributes[attribute]
        declared = value if value in declared_names else self.tagsets.aliases.get(value, value)
        if declared not in declared_names:
            raise node.create_error(
                f"`{value}` is not a value of `{attribute}`{format_suggestion(value, declared_names)}"
            )
        return declared


def _apply_connective(node: Node, operands: tuple[T, ...]) -> Not[T] | And[T] | Or[T]:
    if node.node_type == "reading_not":
        return Not(operands[0])
    return And(operands) if node.node_type == "reading_and" else Or(operands)


def _join_conjuncts(parts: list[Predicate]) -> Predicate:
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def _require_test(pattern: Pattern, node: Node) -> Test:
    if not isinstance(pattern, Item) or pattern.label:
        raise node.create_error("this must be a test on one item, with no label, sequence or repeat")
    return pattern.test


def _map_items(pattern: Pattern, transform: Callable[[Item], Item]) -> Pattern:
    match pattern:
        case Item():
            return transform(pattern)
        case Repeat(part):
            return replace(pattern, part=_map_items(part, transform))
    return replace(pattern, parts=tuple(_map_items(part, transform) for part in pattern.parts))


def _requires_phrase_or_mark(test: Test) -> bool:
    match test:
        case And(parts):
            return any(map(_requires_phrase_or_mark, parts))
        case Or(parts):
            return all(map(_requires_phrase_or_mark, parts))
    return isinstance(test, PhraseType | Has)


def _restrict_to_words(test: Test) -> Test:
    """Prevent a bracket that refines no phrase or mark from matching a phrase by its head."""
    match test:
        case Readings(label=None):
            return And((test, WORD))
        case Not(part):
            return Not(_restrict_to_words(part))
        case Or(parts):
            return Or(tuple(map(_restrict_to_words, parts)))
        case And(parts) if not _requires_phrase_or_mark(test):
            return And(tuple(map(_restrict_to_words, parts)))
    return test
