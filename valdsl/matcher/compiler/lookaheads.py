"""Assigns the lookahead bits."""

import numpy as np

from valdsl.matcher.compiler.predicates import ALWAYS
from valdsl.matcher.vm import tables as vm
from valdsl.util.arrays import pack_bits

TestSet = frozenset[int]


class Lookaheads:
    """Bits that say whether an item may pass any test of a set, so that the search need not start or fork.

    The rules' lookaheads come first, in the layout that `item_list.py` expects. From the word
    `line_word` on, each cue line has one, from `statement_word` on come those of the tree statements, and `role_word`
    has those that find clauses.
    """

    def __init__(self, rule_count: int, line_count: int, statement_count: int) -> None:
        self.line_word = vm.RULE_WORDS * -(-rule_count // 64)
        self.statement_word = self.line_word + -(-line_count // 64)
        self.role_word = self.statement_word + vm.STATEMENT_WORDS * -(-statement_count // 64)
        self._lookaheads: dict[int, TestSet] = {}
        self._first_bits: dict[tuple[int, tuple[TestSet, ...]], int] = {}
        self._word_count = self.role_word + 1
        # For each group of rules, its words that have free bits, and the number of their used bits.
        self._used_bits = [
            dict.fromkeys(range(word + vm.REQUIRED + 2, word + vm.RULE_WORDS), 0)
            for word in range(0, self.line_word, vm.RULE_WORDS)
        ]

    def get_first_bit(self, rule: int, *test_sets: TestSet) -> int:
        """Return the first of consecutive lookaheads for `test_sets`, in one word and if possible beside `rule`'s."""
        key, used_bits = (rule // 64, test_sets), self._used_bits[rule // 64]
        if key not in self._first_bits:
            word = next((word for word, count in used_bits.items() if count + len(test_sets) <= 64), self._word_count)
            self._word_count = max(self._word_count, word + 1)
            self._first_bits[key] = 64 * word + used_bits.get(word, 0)
            self._lookaheads |= enumerate(test_sets, self._first_bits[key])
            used_bits[word] = used_bits.get(word, 0) + len(test_sets)
        return self._first_bits[key]

    def add_roles(self, *test_sets: TestSet) -> None:
        self._lookaheads |= enumerate(test_sets, 64 * self.role_word)

    def add_rule(self, rule: int, previous: TestSet, first: TestSet, second: TestSet, required: list[TestSet]) -> None:
        uncovered = [tests for tests in required if not any(known <= tests for known in (previous, first, second))]
        words = [previous, first, second, *reversed(uncovered), *[frozenset([ALWAYS])] * 2]
        for word, tests in enumerate(words[: vm.REQUIRED + 2]):
            self._lookaheads[64 * (vm.RULE_WORDS * (rule // 64) + word) + rule % 64] = tests

    def add_line(self, line: int, test: int) -> None:
        self._lookaheads[64 * self.line_word + line] = frozenset([test])

    def add_statement(self, statement: int, tests: dict[int, int]) -> None:
        """`tests` maps some of the statement's lookahead words, such as AT_CHILD, to the test that it requires."""
        first_word = self.statement_word + vm.STATEMENT_WORDS * (statement // 64)
        for word in range(vm.STATEMENT_WORDS):
            self._lookaheads[64 * (first_word + word) + statement % 64] = frozenset([tests.get(word, ALWAYS)])

    def build_table(self, test_count: int) -> vm.Table:
        width = -(-self._word_count // vm.RULE_WORDS) * vm.RULE_WORDS
        flags = np.zeros((test_count, 64 * width), bool)
        for bit, members in self._lookaheads.items():
            flags[list(members), bit] = True
        return pack_bits(flags, width)
