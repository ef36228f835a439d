"""Compiles rules to the VM's instructions and lookaheads."""

from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from typing import Literal

from valdsl.dsl.grammar import HEAD, Action, Rule
from valdsl.dsl.syntax import Choice, Item, Pattern, PhraseType, Repeat, Series
from valdsl.matcher.compiler.agreement import View
from valdsl.matcher.compiler.lookaheads import Lookaheads, TestSet
from valdsl.matcher.compiler.predicates import ALWAYS, TestCompiler
from valdsl.matcher.vm import tables as vm
from valdsl.util.errors import RuleError, UsageError

_MAX_CHOICE_REQUIREMENTS = 2
_NEVER_PRUNED = 2**31 - 1
_RULE_TYPES = {"rule": vm.BUILD, "clause": vm.DETACH, "match": vm.ADJUST}
_ACTIONS: dict[Literal["keep", "drop", "link", "remove"], int] = {
    "keep": vm.KEEP,
    "drop": vm.DROP,
    "link": vm.LINK,
    "remove": vm.REMOVE,
}


@dataclass
class Instruction:
    op: int
    phase: int
    next: int
    test: int = ALWAYS
    view: int = vm.NONE
    label: int = vm.NONE
    other: int = vm.NONE
    text: str = ""
    is_tested: bool = False
    is_local: bool = False
    mark: int = vm.NONE
    changes_item: bool = False
    prune_length: int = _NEVER_PRUNED
    successors: int = 0
    word: int = 0
    shift: int = 0
    mask: int = 0
    accept: int = 0
    next_phase: int = vm.BODY
    fork: int = vm.NONE


class RuleCompiler:
    def __init__(self, test_compiler: TestCompiler, lookaheads: Lookaheads) -> None:
        self.test_compiler, self.lookaheads = test_compiler, lookaheads
        self.instructions: list[Instruction] = []
        self.successors: list[int] = []
        self.actions: list[tuple[int, ...]] = []
        self.views: dict[View, int] = {}

    def compile_rule(self, rule_index: int, rule: Rule) -> tuple[int, ...]:
        """Add `rule`'s instructions, lookaheads and actions, and return its row of `Program.rules`."""
        try:
            return self._compile_rule(rule_index, rule)
        except UsageError as error:
            raise RuleError(str(error), rule.location) from None

    def _compile_rule(self, rule_index: int, rule: Rule) -> tuple[int, ...]:
        first_instruction, first_action = len(self.instructions), len(self.actions)
        end = self._add_instruction(Instruction(vm.ACCEPT, vm.BODY if rule.before == Series() else vm.RIGHT, vm.NONE))
        if rule.before != Series():
            end = self._add_instruction(
                Instruction(vm.END, vm.BODY, self._emit_pattern(rule.before, vm.RIGHT, rule, end))
            )
        code = body = self._emit_pattern(rule.pattern, vm.BODY, rule, end)
        if rule.after != Series():
            code = self._emit_pattern(
                rule.after, vm.LEFT, rule, self._add_instruction(Instruction(vm.BEGIN, vm.LEFT, body))
            )
        entry = self._add_instruction(Instruction(vm.BEGIN, vm.LEFT, code))
        self.lookaheads.add_rule(
            rule_index,
            previous=frozenset([ALWAYS]) if code == body else self._get_first_tests([code]),
            first=self._get_first_tests([body]),
            second=self._get_first_tests([instruction.next for instruction in self._find_reachable([body])]),
            required=self._get_required_tests(Series((rule.pattern, rule.after, rule.before))),
        )
        for action in rule.actions:
            target, name, source = (self._get_label_id(label) for label in (action.target, action.name, action.source))
            self.actions.append(
                (_ACTIONS[action.action_type], target, self.test_compiler.compile_test(action.test), name, source)
            )
        self._link_successors(rule_index, entry, accept=first_instruction)
        for instruction in self.instructions[first_instruction:]:
            if instruction.op == vm.CONSUME:
                self._describe_effects(rule, instruction)
        self.instructions[entry].is_local = any(instruction.is_local for instruction in self._find_reachable([code]))
        predicate_bit = vm.NONE if rule.rule_type == "match" else self.test_compiler.get_bit(PhraseType(rule.name))
        return (
            _RULE_TYPES[rule.rule_type],
            entry,
            0,  # `live_words`, which depends on the other rules
            (rule.after, rule.before) != (Series(), Series()),
            predicate_bit,
            rule.repeats,
            rule.agreement_prunes,
            first_action,
            len(self.actions),
        )

    def _link_successors(self, rule_index: int, entry: int, accept: int) -> None:
        """Give each instruction that `entry` leads to its successors and their lookaheads."""
        forks: dict[int, int] = {}
        get_first_tests = cache(lambda index: self._get_first_tests([index]))
        pending, linked = [entry], set()
        while pending:
            if (index := pending.pop()) in linked:
                continue
            linked.add(index)
            instruction = self.instructions[index]
            start = index if instruction.op in (vm.FORK, vm.ACCEPT) else instruction.next
            successors = self._list_successors(start)
            instruction.word, instruction.shift = divmod(
                self.lookaheads.get_first_bit(rule_index, *map(get_first_tests, successors)), 64
            )
            instruction.successors, instruction.mask = len(self.successors), 2 ** len(successors) - 1
            instruction.next_phase = self.instructions[start].phase
            # In the body the longest match wins, but a right context accepts only when it has no better option.
            if accept in successors and (instruction.next_phase == vm.BODY or len(successors) == 1):
                instruction.accept = 1 << successors.index(accept)
            if self.instructions[start].op == vm.FORK and index != entry:
                instruction.fork = forks.setdefault(start, len(forks))
            self.successors += successors
            pending += successors

    def _list_successors(self, start: int) -> list[int]:
        """Return, in order of preference, the instructions that forks lead to from `start`, as far as they fit."""
        successors: list[int] = []
        pending, visited = [start], set()
        while pending:
            if (index := pending.pop()) not in visited:
                visited.add(index)
                instruction = self.instructions[index]
                if instruction.op == vm.FORK and len(successors) + len(pending) + 2 <= vm.MAX_SUCCESSORS:
                    pending += [instruction.other, instruction.next]
                else:
                    successors.append(index)
        return successors

    def _describe_effects(self, rule: Rule, instruction: Instruction) -> None:
        """Set the fields of a CONSUME that say what a match must do with its item."""
        test_compiler = self.test_compiler
        agrees = instruction.view != vm.NONE and rule.agreement_prunes
        joins_phrase = instruction.phase == vm.BODY and rule.rule_type != "match"
        if (agrees or joins_phrase) and test_compiler.can_prune(instruction.test):
            instruction.prune_length = 1
        elif agrees:
            instruction.prune_length = 2
        instruction.is_tested = test_compiler.follows_labels(instruction.test)
        actions = [action for action in rule.actions if self._get_label_id(action.target) == instruction.label]
        marks = [self._get_label_id(action.name) for action in actions if action.action_type == "link"]
        marks += [instruction.label] if joins_phrase and instruction.label >= 0 else []
        instruction.changes_item = (agrees or bool(actions)) and not joins_phrase
        instruction.mark = marks[0] if marks else vm.NONE
        instruction.is_local = (
            rule.rule_type != "clause"
            and rule.after == rule.before == Series()
            and not instruction.is_tested
            and len(marks) <= 1
            and all(map(self._is_local_action, actions))
        )

    def _is_local_action(self, action: Action) -> bool:
        if action.action_type == "link":
            return action.source == action.target
        test = self.test_compiler.compile_test(action.test)
        return action.action_type != "remove" and not self.test_compiler.follows_labels(test)

    def _get_label_id(self, name: str | None) -> int:
        return vm.HEAD_LABEL if name == HEAD else self.test_compiler.get_label_id(name or None)

    def _add_instruction(self, instruction: Instruction) -> int:
        self.instructions.append(instruction)
        return len(self.instructions) - 1

    def _add_fork(self, phase: int, preferred: int, other: int) -> int:
        return self._add_instruction(Instruction(vm.FORK, phase, preferred, other=other))

    def _emit_pattern(self, pattern: Pattern, phase: int, rule: Rule, successor: int) -> int:
        """Emit `pattern`'s instructions, followed by `successor`, and return the index of the first."""
        match pattern:
            case Item(test, text, label):
                operands = (
                    self.test_compiler.compile_test(test),
                    self._get_view_id(rule, label, phase),
                    self._get_label_id(label),
                )
                successor = self._add_instruction(Instruction(vm.CONSUME, phase, successor, *operands, text=text))
            case Series(parts):
                for part in parts if phase == vm.LEFT else reversed(parts):
                    successor = self._emit_pattern(part, phase, rule, successor)
            case Choice(parts):
                *preferred, successor = (self._emit_pattern(part, phase, rule, successor) for part in parts)
                for alternative in reversed(preferred):
                    successor = self._add_fork(phase, alternative, successor)
            case Repeat(part, least, most):
                exit_instruction = successor
                if most is None:
                    successor = self._add_fork(phase, vm.NONE, exit_instruction)
                    self.instructions[successor].next = self._emit_pattern(part, phase, rule, successor)
                for _ in range(0 if most is None else most - least):
                    successor = self._add_fork(
                        phase, self._emit_pattern(part, phase, rule, successor), exit_instruction
                    )
                successor = self._emit_pattern(Series((part,) * least), phase, rule, successor)
        return successor

    def _find_reachable(self, starts: list[int]) -> list[Instruction]:
        """Return the instructions other than FORK and END that `starts` lead to without consuming an item."""
        reached, pending = {}, starts[::-1]
        while pending:
            if (index := pending.pop()) not in reached:
                instruction = reached[index] = self.instructions[index]
                pending += {vm.FORK: [instruction.other, instruction.next], vm.END: [instruction.next]}.get(
                    instruction.op, []
                )
        return [instruction for instruction in reached.values() if instruction.op not in (vm.FORK, vm.END)]

    def _get_first_tests(self, starts: list[int]) -> TestSet:
        """Return the tests of which the next item must pass one for a match to continue from `starts`."""
        return frozenset(instruction.test for instruction in self._find_reachable(starts))

    def _get_view_id(self, rule: Rule, label: str | None, phase: int) -> int:
        view = tuple(
            (attribute, label in agreement.labels if agreement.labels else phase == vm.BODY)
            for agreement in rule.agreements
            for attribute in agreement.attributes
        )
        return self.views.setdefault(view, len(self.views)) if any(binds for _, binds in view) else vm.NONE

    def _get_required_tests(self, pattern: Pattern) -> list[TestSet]:
        """Return sets of tests; in a segment where `pattern` matches, some item passes a test of each set."""
        match pattern:
            case Item(test):
                return [frozenset([self.test_compiler.compile_test(test)])]
            case Repeat(part, least):
                return self._get_required_tests(part) if least else []
            case Series(parts):
                return [tests for part in parts for tests in self._get_required_tests(part)]
            case Choice(parts):
                return reduce(_merge_requirements, map(self._get_required_tests, parts))


def _merge_requirements(left: list[TestSet], right: list[TestSet]) -> list[TestSet]:
    return sorted(dict.fromkeys(one | other for one, other in product(left, right)), key=len)[:_MAX_CHOICE_REQUIREMENTS]
