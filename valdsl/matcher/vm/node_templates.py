"""Node templates: the live readings and the bit set that many nodes share, interned by their contents."""

import numpy as np

from valdsl.matcher.vm.intrinsics import find_lowest_bit, prefetch_row
from valdsl.matcher.vm.memory import has_capacity, hash_next_row, intern_row, mix_hash
from valdsl.matcher.vm.nodes import evaluate_branches, get_node_template
from valdsl.matcher.vm.tables import (
    BIT_SETS,
    EDGE_BIT,
    EDGE_NODE,
    FIRST,
    FIRST_NODE,
    HASH_ENTRIES,
    LIVE_WORDS,
    NODE_TEMPLATES,
    NONE,
    READINGS,
    RULE_WORD,
    RULE_WORDS,
    TEST_RESULTS,
    TRANSITION_SLOTS,
    WORD_BIT,
    Index,
    Program,
    State,
    Vocabulary,
)

_PREFETCH_DISTANCE = 64  # tokens


def prepare_words(program: Program, vocab: Vocabulary, state: State) -> None:
    """Assign the edge and each word type a node template."""
    _stage_fixed_bit(state, EDGE_BIT)
    state.nodes[EDGE_NODE]["node_template"] = state.nodes[EDGE_NODE]["test_results"] = 0
    assign_node_template(program, vocab, state, EDGE_NODE, 0, 0)
    for group in range((len(program.rules) + 63) >> 6):
        state.lookaheads[state.nodes[EDGE_NODE]["test_results"], RULE_WORDS * group + FIRST] = (
            0  # no match starts there
        )
    state.nodes[FIRST_NODE] = state.nodes[EDGE_NODE]
    node = state.nodes[FIRST_NODE]
    for word in range(len(state.words)):
        start, stop = vocab.reading_starts[word], vocab.reading_starts[word + 1]
        if not has_capacity(state, READINGS, stop - start):
            return
        first_staged, lemma = state.counts[READINGS], 0
        for offset in range(stop - start):
            lemma = lemma if vocab.reading_bases[start + offset] == vocab.reading_bases[start + lemma] else offset
            state.readings[first_staged + offset]["reading_class"] = vocab.reading_classes[start + offset]
            state.readings[first_staged + offset]["lemma"] = lemma
        _stage_fixed_bit(state, WORD_BIT)
        assign_node_template(program, vocab, state, FIRST_NODE, first_staged, first_staged + stop - start)
        state.words[word]["base"] = vocab.reading_bases[start]
        copy_template_ids(node, state.words[word])


def _stage_fixed_bit(state: State, predicate_bit: Index) -> None:
    for column in range(state.counts[LIVE_WORDS]):
        state.bit_sets[state.counts[BIT_SETS], column] = 0 if column else 1 << predicate_bit


def load_tokens(vocab: Vocabulary, state: State, first_token: Index, length: Index) -> None:
    state.counts[RULE_WORD] = 0
    for index in range(length):
        token, node = first_token + index, state.nodes[FIRST_NODE + index]
        word = state.words[vocab.words[token]]
        node["token"] = node["first"] = node["last"] = node["group"] = token
        node["base"] = word["base"]
        node["mark"] = 0
        copy_template_ids(word, node)
        state.items[index] = FIRST_NODE + index
        prefetch_node(state, FIRST_NODE + index)
        prefetch_row(state.words, vocab.words[min(token + _PREFETCH_DISTANCE, len(vocab.words) - 1)])


def prefetch_node(state: State, node: Index) -> None:
    """Prefetch the rows that the next rules read for `node`. Those of rare words are not in the CPU cache."""
    prefetch_row(state.transitions, TRANSITION_SLOTS * np.int64(state.nodes[node]["node_template"]))
    prefetch_row(state.lookaheads, (state.nodes[node]["test_results"], state.counts[RULE_WORD]))


def copy_template_ids(source: Index, target: Index) -> None:
    target["node_template"] = source["node_template"]
    target["test_results"] = source["test_results"]


def stage_bits(program: Program, state: State, node: Index, keeps_phrase_type: bool) -> None:
    """Copy the bits of `node` that come from no reading to the row of `bit_sets` after the allocated ones."""
    bit_set = get_node_template(state, node)["bit_set"]
    for column in range(state.counts[LIVE_WORDS]):
        mask = ~program.reading_mask[column] if keeps_phrase_type else program.label_mask[column]
        state.bit_sets[state.counts[BIT_SETS], column] = state.bit_sets[bit_set, column] & mask


def stage_bit(state: State, predicate_bit: Index) -> None:
    state.bit_sets[state.counts[BIT_SETS], predicate_bit >> 6] |= np.int64(1) << (predicate_bit & 63)


def assign_node_template(
    program: Program, vocab: Vocabulary, state: State, node: Index, start: Index, stop: Index
) -> None:
    """Give `node` the template with the staged bits and `readings[start:stop]`, which may follow the allocated rows."""
    if not has_capacity(state, HASH_ENTRIES, 4):  # the template, its bit set, its test results and a spare row
        return
    key = ~hash_next_row(state, state.bit_sets, BIT_SETS, state.counts[LIVE_WORDS])  # unlike the key of a bit set
    new_row = state.counts[NODE_TEMPLATES]
    for reading in range(start, stop):
        key = mix_hash(key, np.int64(state.readings[reading]["lemma"]) << 32 | state.readings[reading]["reading_class"])
    previous, entry = get_node_template(state, node)["bit_set"], intern_row(state, NODE_TEMPLATES, key)
    state.nodes[node]["node_template"] = entry["row"]
    if entry["row"] == new_row:
        template = state.node_templates[new_row]
        template["readings"], template["readings_end"] = start, stop
        state.counts[READINGS] = max(state.counts[READINGS], stop)
        entry["test_results"] = _compute_bit_set(program, vocab, state, node, previous)
    state.nodes[node]["test_results"] = entry["test_results"]
    prefetch_node(state, node)


def _compute_bit_set(program: Program, vocab: Vocabulary, state: State, node: Index, previous: Index) -> Index:
    """Complete the staged bit set of `node`'s new template, and return its row of `test_result_cache`."""
    template, new_row, live_words = get_node_template(state, node), state.counts[BIT_SETS], state.counts[LIVE_WORDS]
    for reading in range(template["readings"], template["readings_end"]):
        for column in range(live_words):
            state.bit_sets[new_row, column] |= vocab.class_bits[state.readings[reading]["reading_class"], column]
    entry = intern_row(state, BIT_SETS, hash_next_row(state, state.bit_sets, BIT_SETS, live_words))
    template["bit_set"] = entry["row"]
    if entry["row"] == new_row:
        entry["test_results"] = _compute_test_results(program, state, node, previous if previous < new_row else NONE)
    return entry["test_results"]


def _compute_test_results(program: Program, state: State, node: Index, previous: Index) -> Index:
    """Return the row of `test_result_cache` for `node`'s new bit set.

    Only the tests that read a bit in which it differs from the bit set `previous` are evaluated; all if that is NONE.
    """
    cache, new_row = state.test_result_cache, state.counts[TEST_RESULTS]
    bit_set, live_words = get_node_template(state, node)["bit_set"], state.counts[LIVE_WORDS]
    for column in range(cache.shape[1]):
        cache[new_row, column] = -1 if previous == NONE else 0
    for word in range(0 if previous == NONE else live_words):
        changed_bits = state.bit_sets[bit_set, word] ^ state.bit_sets[previous, word]
        while changed_bits:
            bit = 64 * word + find_lowest_bit(changed_bits)
            changed_bits &= changed_bits - 1
            for column in range(cache.shape[1]):
                cache[new_row, column] |= program.bit_tests[bit, column]
    for column in range(cache.shape[1]):
        live_tests = program.live_tests[live_words, column]
        stale_tests = cache[new_row, column] & live_tests
        result_word = cache[state.nodes[node]["test_results"], column] & live_tests & ~stale_tests
        while stale_tests:
            test = 64 * column + find_lowest_bit(stale_tests)
            stale_tests &= stale_tests - 1
            if evaluate_branches(program, state, program.tests[test]["entry"], node):
                result_word |= np.int64(1) << (test & 63)
        cache[new_row, column] = result_word
    result_row = intern_row(state, TEST_RESULTS, hash_next_row(state, cache, TEST_RESULTS, cache.shape[1]))["row"]
    for word in range(cache.shape[1] if result_row == new_row else 0):
        passed_tests = cache[new_row, word]
        while passed_tests:
            test = 64 * word + find_lowest_bit(passed_tests)
            passed_tests &= passed_tests - 1
            for column in range(state.lookaheads.shape[1]):
                state.lookaheads[new_row, column] |= program.lookaheads[test, column]
    return result_row
