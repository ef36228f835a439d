"""Operations on a node that depend only on its template: pruning, labelling, becoming a phrase, and agreeing.

Each result is cached in `transitions`, so most operations cost one lookup, in a row that was prefetched.
"""

import numpy as np

from valdsl.matcher.vm.memory import get_shared_slot, has_capacity, hash_next_row, intern_row, mix_hash, spread_bits
from valdsl.matcher.vm.node_templates import (
    assign_node_template,
    prefetch_node,
    stage_bit,
    stage_bits,
)
from valdsl.matcher.vm.nodes import compute_passing_terms, get_node_template, is_witness
from valdsl.matcher.vm.tables import (
    ALL_TUPLES,
    BODY,
    HASH_ENTRIES,
    LIVE_WORDS,
    NONE,
    PASS,
    READINGS,
    TRANSITION_SLOTS,
    TUPLE_SETS,
    Index,
    Program,
    State,
    Vocabulary,
)

PRUNING, LABELLING, BUILDING, AGREEING, LOCAL_MATCH = range(5)


def get_transition_key(state: State, node: Index, operation_type: Index, operands: Index, tuple_set: Index) -> Index:
    """Return a hash of an operation on `node`'s template."""
    operation = (
        spread_bits(np.int64(operands)) + (np.int64(tuple_set) << 24) + 8 * state.counts[LIVE_WORDS] + operation_type
    )
    return spread_bits(operation) + state.nodes[node]["node_template"]


def find_transition(state: State, node: Index, key: Index) -> Index:
    """Return the row of `transitions` for `key`: one of the template's own, or a shared one if that is taken."""
    first_choice = TRANSITION_SLOTS * np.int64(state.nodes[node]["node_template"]) + (key >> 62 & TRANSITION_SLOTS - 1)
    for probe in range(TRANSITION_SLOTS):
        slot = first_choice ^ probe
        if state.transitions[slot]["key"] == key or state.transitions[slot]["key"] == 0:
            return slot
    return get_shared_slot(state, key)


def replay_transition(state: State, node: Index, slot: Index, key: Index) -> bool:
    """Give `node` the template that `slot` has for `key`, and return whether there is one."""
    entry = state.transitions[slot]
    if entry["key"] != key:
        return False
    state.nodes[node]["node_template"], state.nodes[node]["test_results"] = entry["row"], entry["test_results"]
    prefetch_node(state, node)
    return True


def record_transition(state: State, node: Index, slot: Index, key: Index) -> None:
    entry, result = state.transitions[slot], state.nodes[node]
    entry["key"], entry["row"], entry["test_results"] = key, result["node_template"], result["test_results"]


def _get_witness_key(
    program: Program, state: State, node: Index, operation_type: Index, test: Index, option: Index, tuple_set: Index
) -> Index:
    """Return the transition key of an operation on the witnesses of `test`, which may depend on other nodes."""
    key = get_transition_key(state, node, operation_type, (np.int64(option) << 24) + test, tuple_set)
    if program.tests[test]["labelled_entry"] != PASS:
        key = spread_bits(key) + compute_passing_terms(program, state, test, node)
    return key


def prune_readings(
    program: Program, vocab: Vocabulary, state: State, node: Index, test: Index, keep: bool, view: Index, allowed: Index
) -> None:
    """Keep (or drop) the witnesses of the passed `test`; with a `view`, only those that have a tuple of `allowed`.

    The last reading is never dropped.
    """
    key = _get_witness_key(program, state, node, PRUNING, test, 2 * view + keep, allowed)
    slot = find_transition(state, node, key)
    if not replay_transition(state, node, slot, key):
        _compute_pruning(program, vocab, state, node, test, keep, view, allowed)
        record_transition(state, node, slot, key)


def _compute_pruning(
    program: Program, vocab: Vocabulary, state: State, node: Index, test: Index, keep: bool, view: Index, allowed: Index
) -> None:
    start, stop = get_node_template(state, node)["readings"], get_node_template(state, node)["readings_end"]
    if stop - start < 2 or not has_capacity(state, READINGS, stop - start):
        return
    term_mask, first_kept, count = compute_passing_terms(program, state, test, node), state.counts[READINGS], 0
    for reading in range(start, stop):
        reading_class = state.readings[reading]["reading_class"]
        is_kept = is_witness(program, vocab, test, term_mask, reading_class) == keep
        if view != NONE:
            shared_tuples = 0
            for column in range(program.tuples.shape[1]):
                shared_tuples |= (
                    program.tuples[vocab.class_tuples[reading_class, view], column] & state.tuple_sets[allowed, column]
                )
            is_kept &= shared_tuples != 0
        state.readings[first_kept + count] = state.readings[reading]
        count += is_kept
    if 0 < count < stop - start:
        stage_bits(program, state, node, True)
        assign_node_template(program, vocab, state, node, first_kept, first_kept + count)


def set_label(program: Program, vocab: Vocabulary, state: State, node: Index, label: Index, target: Index) -> None:
    state.labels[node, label] = target
    key = get_transition_key(state, node, LABELLING, label, 0)
    slot = find_transition(state, node, key)
    if not replay_transition(state, node, slot, key):
        stage_bits(program, state, node, True)
        _compute_added_bit(program, vocab, state, node, program.label_bits[label])
        record_transition(state, node, slot, key)


def set_phrase_type(
    program: Program, vocab: Vocabulary, state: State, node: Index, predicate_bit: Index, length: Index
) -> None:
    """Give `node` the phrase type `predicate_bit`, and the labels of the body's items in `path[:length]`."""
    key = get_transition_key(state, node, BUILDING, predicate_bit, 0)
    for path_index in range(length - 1, -1, -1):  # backwards, so that the first item with a label keeps it
        instruction = program.instructions[state.path[path_index]["instruction"]]
        if instruction["phase"] == BODY and instruction["label"] >= 0:
            state.labels[node, instruction["label"]] = state.path[path_index]["node"]
            key = spread_bits(key) + instruction["label"]
    slot = find_transition(state, node, key)
    if not replay_transition(state, node, slot, key):
        stage_bits(program, state, node, False)
        for path_index in range(length):
            instruction = program.instructions[state.path[path_index]["instruction"]]
            if instruction["phase"] == BODY and instruction["label"] >= 0:
                stage_bit(state, program.label_bits[instruction["label"]])
        _compute_added_bit(program, vocab, state, node, predicate_bit)
        record_transition(state, node, slot, key)


def _compute_added_bit(program: Program, vocab: Vocabulary, state: State, node: Index, predicate_bit: Index) -> None:
    stage_bit(state, predicate_bit)
    template = get_node_template(state, node)
    assign_node_template(program, vocab, state, node, template["readings"], template["readings_end"])


def unify_agreement(
    program: Program, vocab: Vocabulary, state: State, node: Index, test: Index, view: Index, allowed: Index
) -> Index:
    """Return the set of those tuples of the set `allowed` that a witness of `test` has, or NONE if it is empty."""
    key = _get_witness_key(program, state, node, AGREEING, test, view, ALL_TUPLES)
    entry = state.transitions[find_transition(state, node, key)]
    if entry["key"] != key:
        entry["key"], entry["row"] = key, _compute_tuples(program, vocab, state, node, test, view)
    own_tuples = entry["row"]
    if allowed == ALL_TUPLES or own_tuples == NONE:
        return own_tuples
    key = mix_hash(spread_bits(np.int64(allowed)), own_tuples)
    entry = state.transitions[get_shared_slot(state, key)]
    if entry["key"] != key:
        entry["key"], entry["row"] = key, _compute_intersection(state, allowed, own_tuples)
    return entry["row"]


def _compute_tuples(program: Program, vocab: Vocabulary, state: State, node: Index, test: Index, view: Index) -> Index:
    template, term_mask = get_node_template(state, node), compute_passing_terms(program, state, test, node)
    for column in range(state.tuple_sets.shape[1]):
        values = 0
        for reading in range(template["readings"], template["readings_end"]):
            reading_class = state.readings[reading]["reading_class"]
            is_selected = is_witness(program, vocab, test, term_mask, reading_class)
            values |= program.tuples[vocab.class_tuples[reading_class, view] * is_selected, column]
        state.tuple_sets[state.counts[TUPLE_SETS], column] = values
    return _intern_tuple_set(state)


def _compute_intersection(state: State, first: Index, second: Index) -> Index:
    sets = state.tuple_sets
    for column in range(sets.shape[1]):
        sets[state.counts[TUPLE_SETS], column] = sets[first, column] & sets[second, column]
    return _intern_tuple_set(state)


def _intern_tuple_set(state: State) -> Index:
    """Return the row of the set that is written after the allocated ones, or NONE if it is empty."""
    width, tuples = state.tuple_sets.shape[1], 0
    for column in range(width):
        tuples |= state.tuple_sets[state.counts[TUPLE_SETS], column]
    if not tuples or not has_capacity(state, HASH_ENTRIES, 3):  # also the spare row, and that of ALL_TUPLES
        return NONE
    return intern_row(state, TUPLE_SETS, hash_next_row(state, state.tuple_sets, TUPLE_SETS, width))["row"]
