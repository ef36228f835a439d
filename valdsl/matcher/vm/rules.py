"""The rule cascade on the item list: it finds matches, prunes and labels their items, and builds phrases."""

import numpy as np

from valdsl.matcher.vm.intrinsics import find_lowest_bit
from valdsl.matcher.vm.item_list import (
    apply_changes,
    list_starts,
    may_start,
    record_change,
    remove_item,
    start_rule_group,
)
from valdsl.matcher.vm.memory import add_segment, allocate_row, has_capacity, log_event
from valdsl.matcher.vm.nodes import copy_node, passes_test
from valdsl.matcher.vm.search import find_local_match, find_longest_match, log_failure
from valdsl.matcher.vm.tables import (
    ADJUST,
    ALL_TUPLES,
    BODY,
    DETACH,
    EDGE_NODE,
    GENERATION,
    HEAD_LABEL,
    ITEMS,
    KEEP,
    LINK,
    LIVE_WORDS,
    NODES,
    NONE,
    REMOVE,
    RULE_WORD,
    RULE_WORDS,
    WATCH_FAILURES,
    Index,
    Program,
    State,
    Vocabulary,
)
from valdsl.matcher.vm.transitions import (
    LOCAL_MATCH,
    find_transition,
    get_transition_key,
    prune_readings,
    record_transition,
    replay_transition,
    set_label,
    set_phrase_type,
)


def run_rules(program: Program, vocab: Vocabulary, state: State, segment_count: Index) -> None:
    for group in range((len(program.rules) + 63) >> 6):
        state.counts[RULE_WORD] = RULE_WORDS * group
        candidate_rules = start_rule_group(state, segment_count)
        while candidate_rules:
            bit = find_lowest_bit(candidate_rules)
            rule, min_generation = 64 * group + bit, 0
            while True:  # a rule that `repeats` runs again on the segments that it has shortened
                start_count = list_starts(state, rule, min_generation)
                min_generation = allocate_row(state, GENERATION)
                _run_rule(program, vocab, state, rule, start_count)
                candidate_rules |= apply_changes(state)
                if not (start_count and program.rules[rule]["repeats"]):
                    break
            candidate_rules &= np.int64(-2) << bit


def _run_rule(program: Program, vocab: Vocabulary, state: State, rule: Index, start_count: Index) -> None:
    """Apply `rule` from left to right, at the first `start_count` of `starts`."""
    state.counts[LIVE_WORDS] = program.rules[rule]["live_words"]
    state.generations[BODY] = allocate_row(state, GENERATION)
    position: Index = 0
    last_stale: Index
    for index in range(start_count):
        if state.starts[index] < position:  # inside the previous match
            continue
        position, last_stale = state.starts[index], NONE
        while True:
            position, last_changed = _try_start(program, vocab, state, rule, position)
            # A context sees what a match has changed, so `starts` is stale up to the item after the last change.
            if program.rules[rule]["has_context"] and last_changed != NONE:
                last_stale = max(last_stale, position, state.item_list[last_changed]["next"])
            while position <= last_stale and not may_start(state, rule, position):
                if state.item_list[position]["node"] == EDGE_NODE:
                    last_stale = NONE
                else:
                    position = state.item_list[position]["next"]
            if position > last_stale:
                break


def _try_start(program: Program, vocab: Vocabulary, state: State, rule: Index, start: Index) -> tuple[Index, Index]:
    """Apply `rule`'s match at `start`. Return the position after it, and the last one that it may change, or NONE."""
    counter, node = find_local_match(program, state, rule, start), state.item_list[start]["node"]
    key, slot = 0, NONE
    if counter != NONE:
        key = get_transition_key(state, node, LOCAL_MATCH, counter, ALL_TUPLES)
        slot = find_transition(state, node, key)
        if replay_transition(state, node, slot, key):
            if program.instructions[counter]["mark"] != NONE:
                state.labels[node, program.instructions[counter]["mark"]] = node
            _count_match(state, rule, node, node, node)
            record_change(state, start, True)
            return state.item_list[start]["next"], start
    end, length, allowed = find_longest_match(program, vocab, state, rule, start)
    if end == start:
        if state.watch[rule] == WATCH_FAILURES:
            log_failure(state, rule, start)
        return state.item_list[start]["next"], NONE
    last_changed = _apply_match(program, vocab, state, rule, start, end, length, allowed)
    state.generations[BODY] = allocate_row(state, GENERATION)
    if slot != NONE:
        record_transition(state, node, slot, key)
    return end, last_changed


def _count_match(state: State, rule: Index, head: Index, first_node: Index, last_node: Index) -> None:
    state.rule_hits[rule] += 1
    if state.watch[rule]:
        first, last = state.nodes[first_node]["first"], state.nodes[last_node]["last"]
        log_event(state, rule, first, last, state.nodes[head]["token"], NONE, NONE)


def _apply_match(
    program: Program,
    vocab: Vocabulary,
    state: State,
    rule: Index,
    start: Index,
    end: Index,
    length: Index,
    allowed: Index,
) -> Index:
    """Apply the match in `path[:length]`, whose body is the items from `start` up to `end`.

    Return the last position that it may have changed.
    """
    first_node, last_node = state.item_list[start]["node"], state.item_list[state.item_list[end]["previous"]]["node"]
    head, last_changed = _prune_match(program, vocab, state, rule, length, allowed)
    _count_match(state, rule, head, first_node, last_node)
    _apply_actions(program, vocab, state, rule, length)
    if program.rules[rule]["rule_type"] != ADJUST:
        first, last = state.nodes[first_node]["first"], state.nodes[last_node]["last"]
        phrase = _detach_clause(state, rule, head, start, end) if program.rules[rule]["rule_type"] == DETACH else head
        state.nodes[phrase]["first"], state.nodes[phrase]["last"] = first, last
        set_phrase_type(program, vocab, state, phrase, program.rules[rule]["predicate_bit"], length)
        state.item_list[start]["node"] = phrase
        record_change(state, start, True)
        while state.item_list[start]["next"] != end:
            _shorten_segment(state, state.item_list[start]["next"])
    return max(start, last_changed)


def _shorten_segment(state: State, position: Index) -> None:
    state.segments[state.item_list[position]["segment"]]["shortened"] = state.counts[GENERATION]
    remove_item(state, position)


def _prune_match(
    program: Program, vocab: Vocabulary, state: State, rule: Index, length: Index, allowed: Index
) -> tuple[Index, Index]:
    """Prune items that agree or join a phrase to the readings by which they matched.

    Return the body's first node labelled `head`, or else its first, and the last position that the match may change.
    """
    head, head_rank, last_changed = NONE, 0, 0
    for path_index in range(length):
        item = state.path[path_index]
        node, instruction = item["node"], program.instructions[item["instruction"]]
        rank = (instruction["phase"] == BODY) * (1 + (instruction["label"] == HEAD_LABEL))
        head, head_rank = node if rank > head_rank else head, max(rank, head_rank)
        is_changed = instruction["changes_item"] & (node != EDGE_NODE)
        record_change(state, item["position"], is_changed)
        last_changed = max(last_changed, item["position"] * is_changed)
        if length >= instruction["prune_length"]:
            view = instruction["view"] if program.rules[rule]["prunes"] else NONE
            tuple_set = ALL_TUPLES if view == NONE else allowed
            prune_readings(program, vocab, state, node, instruction["test"], True, view, tuple_set)
    return head, last_changed


def _apply_actions(program: Program, vocab: Vocabulary, state: State, rule: Index, length: Index) -> None:
    for index in range(program.rules[rule]["actions"], program.rules[rule]["actions_end"]):
        action = program.actions[index]
        for path_index in range(length):
            node = state.path[path_index]["node"]
            instruction = program.instructions[state.path[path_index]["instruction"]]
            if instruction["label"] != action["target"] or node == EDGE_NODE:
                continue
            if action["op"] == LINK:
                source = (
                    node
                    if action["source"] == action["target"]
                    else _find_labelled_node(program, state, action["source"], length)
                )
                if source != EDGE_NODE:
                    set_label(program, vocab, state, node, action["label"], source)
            elif action["op"] == REMOVE:
                if instruction["phase"] == BODY:
                    _shorten_segment(state, state.path[path_index]["position"])
            elif passes_test(program, state, action["test"], node):
                prune_readings(program, vocab, state, node, action["test"], action["op"] == KEEP, NONE, ALL_TUPLES)


def _find_labelled_node(program: Program, state: State, label: Index, length: Index) -> Index:
    for path_index in range(length):
        if program.instructions[state.path[path_index]["instruction"]]["label"] == label:
            return state.path[path_index]["node"]
    return EDGE_NODE


def _detach_clause(state: State, rule: Index, head: Index, start: Index, end: Index) -> Index:
    """Make a segment of the items from `start` up to `end`, and return a copy of `head` to stand for them."""
    if not (has_capacity(state, NODES, 1) and has_capacity(state, ITEMS, end - start + 1)):
        return head
    first_item, position = state.counts[ITEMS], start
    while position != end:
        state.items[allocate_row(state, ITEMS)] = state.item_list[position]["node"]
        position = state.item_list[position]["next"]
    add_segment(state, first_item, state.counts[ITEMS], rule + 1, state.item_list[start]["segment"])
    return copy_node(state, head)
