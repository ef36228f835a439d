"""Compiles a grammar to the VM's `Program`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from valdsl.corpus.store.loader import ShardRef
from valdsl.dsl.grammar import GOVERNOR, Field, Grammar, Template, TreeRules, TreeStatement
from valdsl.dsl.syntax import LEMMA_PRIOR, WORD_ATTRIBUTES, Compare, Has, Or, PhraseType, Predicate, Readings, find_all
from valdsl.matcher.compiler.agreement import build_tuple_sets
from valdsl.matcher.compiler.instructions import RuleCompiler
from valdsl.matcher.compiler.lookaheads import Lookaheads
from valdsl.matcher.compiler.predicates import ALWAYS, TRUE, TestCompiler, may_pass_by_pruning
from valdsl.matcher.lemma_priors import load_lemma_counts
from valdsl.matcher.vm import tables as vm
from valdsl.util.arrays import Array, pack_bits

_FEATURES = {"subject": vm.SUBJECT_FEATURE, "aspect": vm.ASPECT_FEATURE}
_NEXT_JOINED = "next joined"  # no rule can write this label
_AXES = {"child": vm.CHILD, "parent": vm.PARENT, "sibling": vm.SIBLING, "self": vm.SELF}
_SIDES = {"left": -1, None: 0, "right": 1}
_TREE_OPERATIONS = {
    "link": vm.LINK_FIRST,
    "link_every": vm.LINK_EVERY,
    "link_none": vm.LINK_NONE,
    "keep": vm.KEEP_READINGS,
    "add_dependents": vm.ADD_DEPENDENTS,
}


class CompiledGrammar:
    """The VM's program, with the data needed to prepare a shard for it and to decode its output."""

    def __init__(self, grammar: Grammar, shards: Sequence[ShardRef] = ()) -> None:
        """`shards` are the corpus that `lemma_prior` is counted in; without them, each matched shard is."""
        self.grammar = grammar
        self.templates: dict[tuple[Template, bool], int] = {}  # the key says whether it is a lemma's
        statements = grammar.trees.statements if grammar.trees else ()
        self._joined_labels = {statement.label for statement in statements if statement.operation == "link_every"}
        self.columns: dict[str, int] = {}  # the attributes that templates read, in `Vocabulary.values`
        self.skip_reasons = [
            "clauses with several verbs",
            "clauses with a missing or ambiguous lemma or label",
            "sentences with no tree",
            f"clauses with more than {vm.MAX_CLAUSE_LABELS} labelled dependents",
            f"trees whose verbs share too many dependents (limits: {vm.MAX_TREE_ITEMS:,} verb-dependent pairs, "
            f"{vm.MAX_TREE_LABELS_PER_TOKEN} labels per token)",
        ]
        self.skip_reasons += [reason for _, reason in grammar.cue.skips]
        self._test_compiler = test_compiler = TestCompiler()
        lookaheads = Lookaheads(len(grammar.rules), len(grammar.cue.lines), len(statements))
        rules = RuleCompiler(test_compiler, lookaheads)
        # Compiling from the last stage to the first numbers the predicate bits and tests by their last use.
        self._test_counts: dict[int, int] = {}  # the number of live tests, for each number of live words
        tables = self._build_cue_tables(lookaheads) | self._build_template_tables()
        tables["rules"] = self._build_rule_table(rules, tables["entry_points"])
        tables |= self._build_tree_tables(lookaheads)
        self.bit_set_width = self._record_live_tests()
        self.instructions, self.views = rules.instructions, list(rules.views)
        tuples, self.view_offsets = build_tuple_sets(self.views, grammar.tagsets.attributes)
        bits = test_compiler.bits
        self.labels = list(test_compiler.labels)  # by id
        self.predicates: dict[Predicate, int] = {
            predicate: bit for predicate, bit in bits.items() if not isinstance(predicate, PhraseType | Has)
        }
        self.compares = set(find_all(Compare, tuple(self.predicates)))
        tests_priors = any(compare.attribute == LEMMA_PRIOR for compare in self.compares)
        self.lemma_counts = load_lemma_counts(shards) if shards and tests_priors else None
        self.program = vm.Program(
            branches=_build_table(test_compiler.branches, vm.BRANCH),
            tests=_build_table(test_compiler.tests, vm.TEST),
            lookaheads=lookaheads.build_table(len(test_compiler.tests)),
            live_tests=self._build_live_tests(),
            bit_tests=_pack_rows(test_compiler.find_bit_readers()),
            terms=_build_table(test_compiler.terms, vm.TERM),
            instructions=_build_table(
                (
                    tuple(getattr(instruction, name) for name in vm.INSTRUCTION.names or ())
                    for instruction in rules.instructions
                ),
                vm.INSTRUCTION,
            ),
            successors=_build_table(rules.successors, np.int32),
            actions=_build_table(rules.actions, vm.ACTION),
            tuples=tuples,
            label_bits=_build_table((bits[Has(label)] for label in test_compiler.labels), np.int64),
            reading_mask=self._build_mask(self.predicates.values()),
            label_mask=self._build_mask(bit for predicate, bit in bits.items() if isinstance(predicate, Has)),
            **tables,
        )

    def get_program_without_lookaheads(self) -> vm.Program:
        """Return the program with every lookahead set for every item, so that the search reaches each failure."""
        lookaheads = self.program.lookaheads.copy()
        lookaheads[ALWAYS] = np.bitwise_or.reduce(lookaheads)
        instructions = self.program.instructions.copy()
        instructions["is_tested"] = True
        return self.program._replace(lookaheads=lookaheads, instructions=instructions)

    def _build_rule_table(self, rule_compiler: RuleCompiler, entry_points: vm.Table) -> vm.Table:
        rules = self.grammar.rules
        table, min_word_count = np.zeros(len(rules), vm.RULE), 0
        entry_points["live_words"] = self._record_live_tests()
        for index, rule in reversed(list(enumerate(rules))):
            table[index] = rule_compiler.compile_rule(index, rule)
            table["live_words"][index] = self._record_live_tests()
            if rule.rule_type == "clause":  # its rules run after the sentence's, and read their nodes through labels
                min_word_count = self._test_compiler.find_last_linked_bit() // 64 + 1
        for stages in (table, entry_points):
            stages["live_words"] = np.maximum(stages["live_words"], min_word_count)
        return table

    def _record_live_tests(self) -> int:
        """Record that the tests compiled so far are live, and return the number of words that hold their bits."""
        word_count = -(-len(self._test_compiler.bits) // 64)
        self._test_counts[word_count] = len(self._test_compiler.tests)
        return word_count

    def _build_live_tests(self) -> vm.Table:
        test_counts = np.maximum.accumulate(
            [self._test_counts.get(count, 0) for count in range(self.bit_set_width + 1)]
        )
        return _pack_rows(np.arange(test_counts[-1]) < test_counts[:, None])

    def _build_mask(self, bits: Iterable[int]) -> vm.Table:
        mask = sum(1 << bit for bit in bits)
        return np.frombuffer(bytearray(mask.to_bytes(8 * self.bit_set_width, "little")), np.int64)

    def _get_template_id(self, template: Template | None, is_lemma: bool = False) -> int:
        return vm.NONE if template is None else self.templates.setdefault((template, is_lemma), len(self.templates))

    def _build_cue_tables(self, lookaheads: Lookaheads) -> dict[str, vm.Table]:
        test_compiler, cue = self._test_compiler, self.grammar.cue
        lines: list[tuple[int, ...]] = []
        outcomes: list[int] = []
        for line in cue.lines:
            test, start = vm.NONE if line.item is None else test_compiler.compile_test(line.item), len(outcomes)
            outcomes += map(self._get_template_id, line.outcomes)
            verb_test, note = test_compiler.compile_test(line.verb), self._get_template_id(line.note)
            feature = _FEATURES[line.feature[0]] if line.feature else vm.NONE
            lookaheads.add_line(len(lines), verb_test if test == vm.NONE else test)
            lines.append(
                (test, verb_test, start, len(outcomes), note, feature, test_compiler.get_label_id(line.anchor))
            )
        trees = self.grammar.trees or TreeRules()
        split = test_compiler.compile_test(Or() if self.grammar.trees else self.grammar.split)
        verb = test_compiler.compile_test(Has(GOVERNOR) if self.grammar.trees else cue.verb)
        skips = frozenset(test_compiler.compile_test(test) for test, _ in cue.skips)
        lookaheads.add_roles(frozenset([split]), frozenset([verb]), skips, self._get_dependent_tests())
        entry_points = (
            split,
            verb,
            test_compiler.compile_test(cue.negated),
            test_compiler.compile_test(Readings("chosen", TRUE)),
            test_compiler.compile_test(cue.gold_argument),
            test_compiler.compile_test(cue.gold_adjunct),
            test_compiler.compile_test(cue.verb),
            test_compiler.compile_test(trees.coordination),
            test_compiler.compile_test(trees.member),
            lookaheads.role_word,
            lookaheads.line_word,
            lookaheads.statement_word,
            test_compiler.get_label_id(GOVERNOR) if self.grammar.trees else vm.NONE,
            test_compiler.get_label_id(_NEXT_JOINED) if self._joined_labels else vm.NONE,
            0,  # `live_words`
        )
        return {
            "lemmas": _build_table(
                (
                    (test_compiler.compile_test(test), self._get_template_id(text, is_lemma=True))
                    for test, text in cue.lemmas
                ),
                vm.GUARD,
            ),
            "skips": _build_table(
                ((test_compiler.compile_test(test), vm.FIRST_SKIP + n) for n, (test, _) in enumerate(cue.skips)),
                vm.GUARD,
            ),
            "lines": _build_table(lines, vm.LINE),
            "outcomes": _build_table(outcomes, np.int64),
            "entry_points": _build_table([entry_points], vm.ENTRY_POINTS),
        }

    def _get_dependent_tests(self) -> frozenset[int]:
        """Return tests such that an item that passes none, before it is pruned to the tagger's reading, is ignored."""
        lines = self.grammar.cue.lines
        tests = [line.item for line in lines if line.item is not None]
        actions = (action for rule in self.grammar.rules for action in rule.actions if action.action_type == "link")
        links = {action.name for action in actions if action.source != action.target}
        reads_other_items = bool(links) and any(test.label in links for test in find_all(Readings, lines))
        if reads_other_items or any(map(may_pass_by_pruning, tests)):
            return frozenset([ALWAYS])
        return frozenset(map(self._test_compiler.compile_test, tests))

    def _build_tree_tables(self, lookaheads: Lookaheads) -> dict[str, vm.Table]:
        compile_test, get_label_id = self._test_compiler.compile_test, self._test_compiler.get_label_id
        trees = self.grammar.trees or TreeRules()
        steps: list[tuple[int, ...]] = []
        statements = []
        for statement in trees.statements:
            start = len(steps)
            for step in statement.path:
                axis = _AXES[step.axis] if step.axis in _AXES else get_label_id(step.axis)
                steps.append((axis, _SIDES[step.side], compile_test(step.test), step.is_optional, step.repeats))
            operands = get_label_id(statement.label), compile_test(statement.condition), start, len(steps)
            statements.append((_TREE_OPERATIONS[statement.operation], *operands))
        table = _build_table(statements, vm.TREE_STATEMENT)
        for index, statement in enumerate(s for s in trees.statements if s.operation != "add_dependents"):
            lookaheads.add_statement(index, self._get_statement_tests(statement))
        throughs = ((compile_test(test), get_label_id(label)) for test, label in trees.throughs)
        return {
            "tree_statements": table[table["op"] != vm.ADD_DEPENDENTS],
            "dependent_statements": table[table["op"] == vm.ADD_DEPENDENTS],
            "tree_steps": _build_table(steps, vm.TREE_STEP),
            "throughs": _build_table(throughs, vm.GUARD),
        }

    def _get_statement_tests(self, statement: TreeStatement) -> dict[int, int]:
        """Return the tests that must pass for `statement` to apply to a node, by their lookahead word."""
        tests = {vm.AT_CONDITION: statement.condition}
        for index, step in enumerate(() if statement.operation == "link_none" else statement.path):
            if step.is_optional:
                continue
            tests[vm.AT_ANY_NODE] = step.test
            if index == 0 and step.axis == "child":
                tests[vm.AT_CHILD] = step.test
            elif index == 0 and step.axis not in ("parent", "sibling"):
                tests[vm.AT_SELF] = step.test if step.axis == "self" else Has(step.axis)
        return {word: self._test_compiler.compile_test(test) for word, test in tests.items()}

    def count_field_words(self, field: Field) -> int:
        """Return how many values of a text row `field` takes: one for each word that its link may join."""
        return vm.MAX_JOINED_WORDS if field.label in self._joined_labels else 1

    def _build_template_tables(self) -> dict[str, vm.Table]:
        fields: list[tuple[int, ...]] = []
        templates = []
        for template, _ in self.templates:
            start = len(fields)
            for field in find_all(Field, template):
                source = self._test_compiler.get_label_id(field.label), self._get_column(field.attribute)
                fields += [(*source, field.is_optional, word > 0) for word in range(self.count_field_words(field))]
            templates.append((start, len(fields)))
        self.max_field_count = max([1, *(stop - start for start, stop in templates)])
        return {"fields": _build_table(fields, vm.FIELD), "templates": _build_table(templates, vm.TEMPLATE)}

    def _get_column(self, attribute: str) -> int:
        if attribute in WORD_ATTRIBUTES:
            return vm.WORD_FIELD
        return vm.BASE_FIELD if attribute == "base" else self.columns.setdefault(attribute, len(self.columns))


def _pack_rows(flags: Array) -> vm.Table:
    return pack_bits(flags, -(-flags.shape[1] // 64))


def _build_table(rows: Iterable[Any], dtype: Any) -> vm.Table:
    return np.array(list(rows), dtype)
