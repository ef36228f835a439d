"""Tree rules: one segment for each verb, holding the verb and its dependents in word order."""

from valdsl.matcher.vm.memory import add_segment, allocate_row, has_capacity
from valdsl.matcher.vm.nodes import copy_node, follow_label, passes_test
from valdsl.matcher.vm.tables import (
    FIRST_NODE,
    ITEMS,
    MAX_TREE_ITEMS,
    NODES,
    NONE,
    OVERSIZED_TREE,
    SEGMENTS,
    Index,
    Program,
    State,
    Vocabulary,
)
from valdsl.matcher.vm.transitions import set_label
from valdsl.matcher.vm.tree_paths import index_tree, mark_added_dependents, run_tree_statements


def add_verb_segments(program: Program, vocab: Vocabulary, state: State, length: Index) -> None:
    stop = FIRST_NODE + length
    index_tree(vocab, state, stop)
    run_tree_statements(program, vocab, state, stop)
    for node in range(FIRST_NODE, stop):
        _find_owner(program, vocab, state, node, length)
    for verb in range(FIRST_NODE, stop):
        if (
            passes_test(program, state, program.entry_points[0]["tree_verb"], verb)
            and has_capacity(state, NODES, length)
            and has_capacity(state, ITEMS, length)
        ):
            _add_verb_segment(program, vocab, state, verb, stop)
        if state.counts[ITEMS] - length > MAX_TREE_ITEMS:
            state.counts[SEGMENTS] = 0
            state.skipped[OVERSIZED_TREE] += 1
            return


def _get_through_label(program: Program, state: State, node: Index) -> Index:
    for through in range(len(program.throughs)):
        if passes_test(program, state, program.throughs[through]["test"], node):
            return program.throughs[through]["value"]
    return NONE


def _find_owner(program: Program, vocab: Vocabulary, state: State, node: Index, length: Index) -> None:
    """Set `node`'s owner: its first ancestor past function words and the coordinations that it is a member of.

    The owner may itself be a coordination, whose members then share `node`.
    """
    entry_points = program.entry_points[0]
    top, owner, is_member = node, state.tree_nodes[node]["parent"], False
    for _ in range(length):  # bounded, because a damaged tree may have a cycle
        if owner == NONE:
            break
        is_member = is_member or passes_test(program, state, entry_points["member"], top)
        label = _get_through_label(program, state, owner)
        if label != NONE:
            if follow_label(program, state, node, label) == NONE:
                set_label(program, vocab, state, node, label, owner)
        elif is_member and passes_test(program, state, entry_points["coordination"], owner):
            is_member = False
        else:
            break
        top, owner = owner, state.tree_nodes[owner]["parent"]
    is_content = _get_through_label(program, state, node) == NONE and not passes_test(
        program, state, entry_points["coordination"], node
    )
    state.nodes[node]["owner"] = owner if is_content else NONE
    state.nodes[node]["group"] = state.nodes[top]["token"]


def _add_verb_segment(program: Program, vocab: Vocabulary, state: State, verb: Index, stop: Index) -> None:
    # Mark the verb and the coordinations above it, up to its own owner: their dependents are its dependents.
    ancestor = verb
    while ancestor != NONE and state.nodes[ancestor]["mark"] != -verb:
        if ancestor == verb or passes_test(program, state, program.entry_points[0]["coordination"], ancestor):
            state.nodes[ancestor]["mark"] = -verb
        if state.nodes[ancestor]["token"] == state.nodes[verb]["group"]:
            break
        ancestor = state.tree_nodes[ancestor]["parent"]
    mark_added_dependents(program, state, verb)
    start = state.counts[ITEMS]
    for node in range(FIRST_NODE, stop):
        owner = state.nodes[node]["owner"]
        is_added = state.tree_nodes[node]["added_to"] == verb
        if node == verb or is_added or (owner != NONE and state.nodes[owner]["mark"] == -verb):
            copy = copy_node(state, node)  # rules' changes must not affect the node under another verb
            state.items[allocate_row(state, ITEMS)] = copy
            if node == verb:
                set_label(program, vocab, state, copy, program.entry_points[0]["governor"], verb)
    add_segment(state, start, state.counts[ITEMS], 0, state.counts[SEGMENTS] - 1)
