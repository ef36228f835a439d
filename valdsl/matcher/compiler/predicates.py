"""Compiles token tests to predicate bits and branches.

A test selects some of an item's live readings, its *witnesses*, and passes if there are any. `&` intersects
witnesses, `|` unites them, and `!` selects all readings or none.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from valdsl.dsl.syntax import (
    ANY,
    EDGE,
    WORD,
    WORD_ATTRIBUTES,
    And,
    Compare,
    Has,
    IsChosen,
    Not,
    Or,
    PhraseType,
    Predicate,
    Readings,
    Test,
    find_all,
)
from valdsl.matcher.vm.tables import ANY_BIT, CHOSEN_BIT, FAIL, NONE, PASS
from valdsl.util.arrays import BoolArray
from valdsl.util.errors import UsageError

MAX_TERMS = 60  # the VM keeps a bit for each
TRUE: And[Any] = And()
ALWAYS = 0  # the id of the test that every node passes, even the edge


@dataclass(frozen=True)
class BitTest:
    bit: int
    label: int = NONE


Formula = BitTest | And["Formula"] | Or["Formula"] | Not["Formula"]
Term = tuple[Formula, Predicate]  # where the formula holds, readings with the predicate are witnesses


class TestCompiler:
    """Assigns predicate bits and label ids, and collects the branch, test and term tables."""

    def __init__(self) -> None:
        self.bits: dict[Predicate | PhraseType | Has, int] = {TRUE: 0, IsChosen(): 1, WORD: 2, EDGE: 3}
        self.labels: dict[str, int] = {}
        self.branches: dict[tuple[int, int, int, int], int] = {}
        self.tests: list[tuple[int, int, int, int]] = []
        self.terms: list[tuple[int, int]] = []
        self._can_prune: list[bool] = []
        self._test_ids: dict[Test, int] = {}
        self._formulas: dict[Test, Formula] = {}
        self.compile_test(Not(Or()))
        self.compile_test(EDGE)  # so that no other node shares the edge's test results

    def get_bit(self, predicate: Predicate | PhraseType | Has) -> int:
        return self.bits.setdefault(predicate, len(self.bits))

    def get_label_id(self, name: str | None) -> int:
        if name is None:
            return NONE
        self.get_bit(Has(name))
        return self.labels.setdefault(name, len(self.labels))

    def find_bit_readers(self) -> BoolArray:
        """Return, for each predicate bit and test, whether a branch that the test's `entry` reaches reads the bit."""
        branch_bits = {PASS: 0, FAIL: 0}  # as integer bit sets; a branch is emitted after its successors
        for (bit, _, no, yes), branch in self.branches.items():
            branch_bits[branch] = 1 << bit | branch_bits[no] | branch_bits[yes]
        byte_count = -(-len(self.bits) // 8)
        rows = b"".join(branch_bits[entry].to_bytes(byte_count, "little") for entry, *_ in self.tests)
        return np.unpackbits(np.frombuffer(rows, np.uint8).reshape(-1, byte_count), 1, bitorder="little").T.view(bool)

    def compile_test(self, test: Test) -> int:
        if test not in self._test_ids:
            terms = [
                (self._emit_branches(self._get_term_formula(term)), self.get_bit(term[1]))
                for term in self._get_terms(test)
            ]
            formula = self._get_formula(test)
            local_formula = self._assume_label_tests(formula, True)
            branch_indices = (
                self._emit_branches(local_formula),
                PASS if local_formula == formula else self._emit_branches(formula),
            )
            self._test_ids[test] = len(self.tests)
            self.tests.append((*branch_indices, len(self.terms), len(self.terms) + len(terms)))
            self._can_prune.append(_can_prune(test))
            self.terms += terms
        return self._test_ids[test]

    def can_prune(self, test: int) -> bool:
        return self._can_prune[test]

    def find_last_linked_bit(self) -> int:
        """Return the highest predicate bit that a branch reads from a label's target."""
        return max((bit for bit, label, _, _ in self.branches if label != NONE), default=0)

    def follows_labels(self, test: int) -> bool:
        return self.tests[test][1] != PASS

    def _get_formula(self, test: Test) -> Formula:
        if test not in self._formulas:
            self._formulas[test] = Or(tuple(map(self._get_term_formula, self._get_terms(test))))
        return self._formulas[test]

    def _assume_label_tests(self, formula: Formula, assumed: bool) -> Formula:
        """Return `formula` with each test on a label's target replaced by `assumed`, provided the target exists."""
        match formula:
            case BitTest(_, label) if label != NONE:
                return BitTest(self.get_bit(Has(list(self.labels)[label]))) if assumed else Or()
            case Not(part):
                return Not(self._assume_label_tests(part, not assumed))
            case And(parts) | Or(parts):
                return type(formula)(tuple(self._assume_label_tests(part, assumed) for part in parts))
        return formula

    def _emit_branches(self, formula: Formula, no: int = FAIL, yes: int = PASS) -> int:
        match formula:
            case BitTest(bit, label):
                return yes if no == yes else self.branches.setdefault((bit, label, no, yes), len(self.branches))
            case Not(part):
                return self._emit_branches(part, yes, no)
            case And(parts):
                return reduce(
                    lambda rest, part: self._emit_branches(part, no, rest), reversed(dict.fromkeys(parts)), yes
                )
            case Or(parts):
                return reduce(
                    lambda rest, part: self._emit_branches(part, rest, yes), reversed(dict.fromkeys(parts)), no
                )

    def _get_term_formula(self, term: Term) -> Formula:
        condition, predicate = term
        return condition if predicate == TRUE else And((BitTest(self.get_bit(predicate)), condition))

    def _get_terms(self, test: Test) -> list[Term]:
        match test:
            case Readings(quantifier, predicate, label):
                label_id = self.get_label_id(label)
                condition = self._get_quantifier_condition(quantifier, predicate, label_id)
                if label:
                    return [(And((BitTest(self.get_bit(predicate), label_id), condition)), TRUE)]
                if quantifier == "chosen" and predicate == TRUE:  # plain `[chosen]` picks out the tagger's readings
                    return [(TRUE, IsChosen()), (And((Not(BitTest(CHOSEN_BIT)), BitTest(ANY_BIT))), TRUE)]
                return [(condition if predicate != TRUE else BitTest(ANY_BIT), predicate)]
            case PhraseType() | Has():
                return [(BitTest(ANY_BIT if test == ANY else self.get_bit(test)), TRUE)]
            case Not(part):
                return [(Not(self._get_formula(part)), TRUE)]
            case Or(parts):
                return _merge_terms([term for part in parts for term in self._get_terms(part)])
            case And(parts):
                return reduce(_intersect_terms, map(self._get_terms, parts))

    def _get_quantifier_condition(self, quantifier: str, predicate: Predicate, label: int) -> Formula:
        """Return what `quantifier` requires besides that some reading satisfies `predicate`."""
        if quantifier == "every":
            return Not(BitTest(self.get_bit(Not(predicate)), label))
        if quantifier == "chosen":
            return Or(
                (
                    BitTest(self.get_bit(_build_conjunction(predicate, IsChosen())), label),
                    Not(BitTest(CHOSEN_BIT, label)),
                )
            )
        return TRUE


def may_pass_by_pruning(test: Test, is_negated: bool = False) -> bool:
    """Return whether an item that fails `test` may pass it once some of the item's readings are pruned."""
    match test:
        case Not(part):
            return may_pass_by_pruning(part, not is_negated)
        case And(parts) | Or(parts):
            return any(may_pass_by_pruning(part, is_negated) for part in parts)
        case Readings(quantifier, _, None) if not _tests_word_attributes(test):
            return is_negated or quantifier == "every"
    return False


def _can_prune(test: Test) -> bool:
    if isinstance(test, And | Or):
        return any(map(_can_prune, test.parts))
    return (
        isinstance(test, Readings)
        and test.quantifier != "every"
        and not test.label
        and not _tests_word_attributes(test)
    )


def _tests_word_attributes(test: Readings) -> bool:
    compares = list(find_all(Compare, test))
    return bool(compares) and all(compare.attribute in WORD_ATTRIBUTES for compare in compares)


def _build_conjunction(first: Any, second: Any) -> Any:
    return second if first in (TRUE, second) else first if second == TRUE else And((first, second))


def _intersect_terms(left: list[Term], right: list[Term]) -> list[Term]:
    return _merge_terms(
        [(_build_conjunction(a, b), _build_conjunction(p, q)) for (a, p), (b, q) in product(left, right)]
    )


def _merge_terms(terms: list[Term]) -> list[Term]:
    """Merge the terms with equal predicates, and then those with equal conditions."""
    conditions: dict[Predicate, list[Formula]] = {}
    for condition, predicate in terms:
        conditions.setdefault(predicate, []).append(condition)
    predicates: dict[tuple[Formula, bool], list[Predicate]] = {}
    for predicate, alternatives in conditions.items():
        predicates.setdefault((_build_disjunction(alternatives), predicate == TRUE), []).append(predicate)
    if len(predicates) > MAX_TERMS:
        raise UsageError(f"a test has more than {MAX_TERMS} alternatives once `&` is multiplied out")
    return [(condition, _build_disjunction(alternatives)) for (condition, _), alternatives in predicates.items()]


def _build_disjunction(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else Or(tuple(parts))
