"""The statements of a `tree:` block that follow paths through a dependency tree."""

import numpy as np

from valdsl.matcher.vm.intrinsics import find_lowest_bit
from valdsl.matcher.vm.memory import allocate_row, has_capacity
from valdsl.matcher.vm.nodes import copy_node, follow_label, passes_test
from valdsl.matcher.vm.tables import (
    AT_ANY_NODE,
    AT_CHILD,
    AT_CONDITION,
    AT_SELF,
    CHILD,
    EDGE_NODE,
    FIRST_NODE,
    GENERATION,
    KEEP_READINGS,
    LINK_EVERY,
    LINK_NONE,
    MAX_JOINED_WORDS,
    NODES,
    NONE,
    PARENT,
    SELF,
    SIBLING,
    STATEMENT_WORDS,
    Index,
    Program,
    State,
    Vocabulary,
)
from valdsl.matcher.vm.transitions import prune_readings, set_label


def index_tree(vocab: Vocabulary, state: State, stop: Index) -> None:
    """Fill `tree_nodes` for the nodes before `stop`. Child lists are in word order."""
    for node in range(FIRST_NODE, stop):
        state.tree_nodes[node]["first_child"] = state.tree_nodes[node]["added_to"] = NONE
    for node in range(stop - 1, FIRST_NODE - 1, -1):
        head = vocab.heads[state.nodes[node]["token"]]
        parent = FIRST_NODE + head - 1 if head > 0 else NONE
        state.tree_nodes[node]["parent"] = parent
        if parent != NONE:
            state.tree_nodes[node]["next_sibling"] = state.tree_nodes[parent]["first_child"]
            state.tree_nodes[parent]["first_child"] = node


def run_tree_statements(program: Program, vocab: Vocabulary, state: State, stop: Index) -> None:
    for group in range((len(program.tree_statements) + 63) >> 6):
        _run_statement_group(program, vocab, state, group, stop)


def _run_statement_group(program: Program, vocab: Vocabulary, state: State, group: Index, stop: Index) -> None:
    """Run the 64 statements of `group` in order, each on the nodes whose lookaheads allow it."""
    word = program.entry_points[0]["statement_word"] + STATEMENT_WORDS * group
    leaf_statements = state.lookaheads[state.nodes[EDGE_NODE]["test_results"], word + AT_CHILD]
    for node in range(FIRST_NODE, stop):
        state.tree_nodes[node]["own_statements"] = 0
        state.tree_nodes[node]["child_statements"] = leaf_statements
    candidates, satisfiable, remaining = 0, 0, -1
    for node in range(FIRST_NODE, stop):
        candidates, satisfiable = _add_candidates(state, word, node, candidates, satisfiable)
    while candidates & satisfiable & remaining:
        bit = find_lowest_bit(candidates & satisfiable & remaining)
        statement, remaining = program.tree_statements[64 * group + bit], np.int64(-2) << bit
        for node in range(FIRST_NODE, stop):
            if _get_candidates(state, node) >> bit & 1 and _apply_statement(program, vocab, state, statement, node):
                candidates, satisfiable = _add_candidates(state, word, node, candidates, satisfiable)


def _get_candidates(state: State, node: Index) -> Index:
    """Return a bit for each statement of the current group that may apply to `node`."""
    return state.tree_nodes[node]["own_statements"] & state.tree_nodes[node]["child_statements"]


def _add_candidates(
    state: State, word: Index, node: Index, candidates: Index, satisfiable: Index
) -> tuple[Index, Index]:
    """Record the lookaheads of a new or changed `node`, and return the two masks of statements with its bits added.

    `candidates` may apply to some node. For `satisfiable`, some node may pass the path's last required step.
    """
    row, parent = state.nodes[node]["test_results"], state.tree_nodes[node]["parent"]
    state.tree_nodes[node]["own_statements"] = (
        state.lookaheads[row, word + AT_CONDITION] & state.lookaheads[row, word + AT_SELF]
    )
    if parent != NONE:
        state.tree_nodes[parent]["child_statements"] |= state.lookaheads[row, word + AT_CHILD]
        candidates |= _get_candidates(state, parent)
    return candidates | _get_candidates(state, node), satisfiable | state.lookaheads[row, word + AT_ANY_NODE]


def _apply_statement(program: Program, vocab: Vocabulary, state: State, statement: Index, node: Index) -> bool:
    """Apply `statement` to `node`, and return whether it may have changed the node."""
    op, label = statement["op"], statement["label"]
    if not passes_test(program, state, statement["condition"], node):
        return False
    if op == KEEP_READINGS:
        prune_readings(program, vocab, state, node, statement["condition"], True, NONE, 0)
        return True
    if follow_label(program, state, node, label) != NONE:
        return False
    row, count = _follow_path(program, state, statement, node)
    if (count == 0) != (op == LINK_NONE):
        return False
    target = state.reached[row, 0] if count else node
    if op == LINK_EVERY and count > 1:
        target = _join_nodes(program, vocab, state, row, count)
    set_label(program, vocab, state, node, label, target)
    return True


def mark_added_dependents(program: Program, state: State, verb: Index) -> None:
    """Set `added_to` to `verb` on the nodes that `add dependents` reaches from it."""
    for index in range(len(program.dependent_statements)):
        statement = program.dependent_statements[index]
        if passes_test(program, state, statement["condition"], verb):
            row, count = _follow_path(program, state, statement, verb)
            for position in range(count):
                state.tree_nodes[state.reached[row, position]]["added_to"] = verb


def _follow_path(program: Program, state: State, statement: Index, source: Index) -> tuple[Index, Index]:
    """Return the row of `reached` that lists the nodes which `statement`'s steps reach from `source`, and their count.

    Each step is a breadth-first search that lists a node once, so it ends on a damaged tree with a cycle too.
    """
    row, count = 0, 1
    state.reached[0, 0] = source
    for index in range(statement["steps"], statement["steps_end"]):
        step, generation = program.tree_steps[index], allocate_row(state, GENERATION)
        input_row, input_count, row, count = row, count, 1 - row, 0
        if step["is_optional"]:
            count = input_count
            for position in range(count):
                state.reached[row, position] = state.reached[input_row, position]
                state.tree_nodes[state.reached[row, position]]["generation"] = generation
        position, copied_count = 0, count
        while position < input_count + (count - copied_count if step["repeats"] else 0):
            is_input = position < input_count
            node = state.reached[
                input_row if is_input else row, position if is_input else position - input_count + copied_count
            ]
            count = _take_step(program, state, step, node, row, count, generation)
            position += 1
        if count == 0:
            break
    return row, count


def _take_step(
    program: Program, state: State, step: Index, node: Index, row: Index, count: Index, generation: Index
) -> Index:
    """Append to `reached[row]` the new nodes that one application of `step` reaches from `node`; return the count."""
    axis, parent = step["axis"], state.tree_nodes[node]["parent"]
    target: Index
    if axis == CHILD:
        target = state.tree_nodes[node]["first_child"]
    elif axis == SIBLING:
        target = NONE if parent == NONE else state.tree_nodes[parent]["first_child"]
    elif axis == PARENT:
        target = parent
    elif axis == SELF:
        target = node
    else:
        target = follow_label(program, state, node, axis)
        if target != NONE:  # a joined link points to a copy
            target = node + state.nodes[target]["token"] - state.nodes[node]["token"]
    while target != NONE:
        if (
            passes_test(program, state, step["test"], target)
            and (step["side"] == 0 or (target - node) * step["side"] > 0)
            and (axis != SIBLING or target != node)
            and state.tree_nodes[target]["generation"] != generation
        ):
            state.tree_nodes[target]["generation"] = generation
            state.reached[row, count] = target
            count += 1
        target = state.tree_nodes[target]["next_sibling"] if axis <= SIBLING else NONE
    return count


def _join_nodes(program: Program, vocab: Vocabulary, state: State, row: Index, count: Index) -> Index:
    """Return a list of the first reached nodes in word order: copies of them, linked by the label `next_joined`."""
    count = min(count, MAX_JOINED_WORDS)
    if not has_capacity(state, NODES, count):
        return state.reached[row, 0]
    following, bound = NONE, len(state.tree_nodes)
    for _ in range(count):  # a selection sort from the right
        last = NONE
        for position in range(count):
            if last < state.reached[row, position] < bound:
                last = state.reached[row, position]
        copy, bound = copy_node(state, last), last
        if following != NONE:
            set_label(program, vocab, state, copy, program.entry_points[0]["next_joined"], following)
        following = copy
    return following
