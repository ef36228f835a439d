"""Reading one node: its predicate bits, labels, tests and witnesses."""

from valdsl.matcher.vm.intrinsics import find_lowest_bit
from valdsl.matcher.vm.memory import allocate_row
from valdsl.matcher.vm.tables import NODES, NONE, PASS, Index, Program, State, Table, Vocabulary


def has_bit(table: Table, row: Index, bit: Index) -> bool:
    return (table[row, bit >> 6] >> (bit & 63)) & 1 != 0  # type: ignore[no-any-return]


def get_node_template(state: State, node: Index) -> Index:
    return state.node_templates[state.nodes[node]["node_template"]]


def has_predicate_bit(state: State, node: Index, predicate_bit: Index) -> bool:
    return has_bit(state.bit_sets, get_node_template(state, node)["bit_set"], predicate_bit)


def follow_label(program: Program, state: State, node: Index, label: Index) -> Index:
    """Return the target of `node`'s `label`, NONE if it has none, or `node` itself if `label` is NONE."""
    if label == NONE:
        return node
    return state.labels[node, label] if has_predicate_bit(state, node, program.label_bits[label]) else NONE


def evaluate_branches(program: Program, state: State, entry: Index, node: Index) -> bool:
    while entry >= 0:
        branch = program.branches[entry]
        subject = follow_label(program, state, node, branch["label"])
        entry = (
            branch["yes"]
            if subject != NONE and has_predicate_bit(state, subject, branch["predicate_bit"])
            else branch["no"]
        )
    return entry == PASS  # type: ignore[no-any-return]


def passes_test(program: Program, state: State, test: Index, node: Index) -> bool:
    is_possible = has_bit(state.test_result_cache, state.nodes[node]["test_results"], test)
    return is_possible and passes_label_tests(program, state, test, node)


def passes_label_tests(program: Program, state: State, test: Index, node: Index) -> bool:
    """Return whether `node` passes `test`, given that it passes the conditions that follow no label."""
    return evaluate_branches(program, state, program.tests[test]["labelled_entry"], node)


def compute_passing_terms(program: Program, state: State, test: Index, node: Index) -> Index:
    """Return a bit for each term of `test`, which `node` has passed, that selects witnesses."""
    first_term = program.tests[test]["terms"]
    count = program.tests[test]["terms_end"] - first_term
    term_mask = 0
    for term in range(count):
        if count == 1 or evaluate_branches(program, state, program.terms[first_term + term]["entry"], node):
            term_mask |= 1 << term
    return term_mask


def is_witness(program: Program, vocab: Vocabulary, test: Index, term_mask: Index, reading_class: Index) -> bool:
    is_selected = False
    while term_mask:
        term = program.terms[program.tests[test]["terms"] + find_lowest_bit(term_mask)]
        is_selected |= has_bit(vocab.class_bits, reading_class, term["predicate_bit"])
        term_mask &= term_mask - 1
    return is_selected


def copy_node(state: State, node: Index) -> Index:
    copy = allocate_row(state, NODES)
    state.nodes[copy] = state.nodes[node]
    for label in range(state.labels.shape[1]):
        state.labels[copy, label] = state.labels[node, label]
    return copy
