"""The VM's entry point: for each block of sentences, the rules and then the cues.

A sentence's segments are matched one after another, since they can read each other through labels. Each *round* takes
the next segment of every sentence in the block, and runs one rule at a time on all of them, which the CPU predicts
far better than all rules on one sentence.
"""

from valdsl.matcher.vm.cues import emit_cues
from valdsl.matcher.vm.item_list import load_segments, store_segment
from valdsl.matcher.vm.memory import add_segment, has_capacity
from valdsl.matcher.vm.node_templates import load_tokens, prepare_words
from valdsl.matcher.vm.rules import run_rules
from valdsl.matcher.vm.tables import (
    ARGUMENTS,
    BLOCK_TOKENS,
    CUES,
    FIRST_NODE,
    FIRST_TOKEN,
    HASH_ENTRIES,
    ITEMS,
    LIVE_WORDS,
    MAX_CLAUSE_LABELS,
    MAX_TREE_LABELS_PER_TOKEN,
    NEXT_SENTENCE,
    NO_TREE,
    NODES,
    NONE,
    OVERFLOW,
    OVERSIZED_TREE,
    READINGS,
    SEGMENTS,
    Index,
    Program,
    State,
    Vocabulary,
)
from valdsl.matcher.vm.trees import add_verb_segments


def match_shard(program: Program, vocab: Vocabulary, state: State) -> None:
    """Match from NEXT_SENTENCE on, until the shard ends or a cache is nearly full and must be cleared."""
    state.counts[LIVE_WORDS] = state.bit_sets.shape[1]
    prepare_words(program, vocab, state)
    has_capacity(state, HASH_ENTRIES, state.capacity[HASH_ENTRIES] // 4)
    has_capacity(state, READINGS, state.capacity[READINGS] // 4)
    while state.counts[NEXT_SENTENCE] < len(vocab.sentence_starts) - 1:
        if state.counts[OVERFLOW] or _is_nearly_full(state, HASH_ENTRIES) or _is_nearly_full(state, READINGS):
            return
        _match_block(program, vocab, state)


def _is_nearly_full(state: State, table_id: Index) -> bool:
    return 8 * state.counts[table_id] > 7 * state.capacity[table_id]  # type: ignore[return-value]


def _load_block(program: Program, vocab: Vocabulary, state: State) -> Index:
    """Load the next sentences, or the next tree, and return the number of `active_segments`."""
    is_tree = program.entry_points[0]["governor"] != NONE
    min_length = 1 if is_tree else state.counts[BLOCK_TOKENS]
    first_token = state.counts[FIRST_TOKEN] = vocab.sentence_starts[state.counts[NEXT_SENTENCE]]
    length = state.counts[SEGMENTS] = 0
    while length < min_length and state.counts[NEXT_SENTENCE] < len(vocab.sentence_starts) - 1:
        state.counts[NEXT_SENTENCE] += 1
        start, length = length, vocab.sentence_starts[state.counts[NEXT_SENTENCE]] - first_token
        if not is_tree:
            add_segment(state, start, length, 0, NONE)
    state.counts[NODES], state.counts[ITEMS] = FIRST_NODE + length, length
    state.counts[LIVE_WORDS] = state.bit_sets.shape[1]
    load_tokens(vocab, state, first_token, length)
    if is_tree and vocab.heads[first_token] < 0:
        state.skipped[NO_TREE] += 1
    elif is_tree:
        add_verb_segments(program, vocab, state, length)
    segment_count = min(state.counts[SEGMENTS], 1) if is_tree else state.counts[SEGMENTS]
    for segment_id in range(segment_count):
        state.active_segments[segment_id] = segment_id
    return segment_count


def _match_block(program: Program, vocab: Vocabulary, state: State) -> None:
    segment_count = _load_block(program, vocab, state)
    cue_count, argument_count = state.counts[CUES], state.counts[ARGUMENTS]
    length = vocab.sentence_starts[state.counts[NEXT_SENTENCE]] - state.counts[FIRST_TOKEN]
    label_limit = max(MAX_CLAUSE_LABELS, MAX_TREE_LABELS_PER_TOKEN * length)
    while segment_count:
        segment_count = _run_round(program, vocab, state, segment_count)
        if program.entry_points[0]["governor"] != NONE and state.counts[ARGUMENTS] - argument_count > label_limit:
            state.counts[CUES], state.counts[ARGUMENTS] = cue_count, argument_count
            state.skipped[OVERSIZED_TREE] += 1
            return


def _run_round(program: Program, vocab: Vocabulary, state: State, segment_count: Index) -> Index:
    """Match the `active_segments`, replace each with its sentence's next one, and return their number."""
    if len(program.rules):
        load_segments(state, segment_count)
        run_rules(program, vocab, state, segment_count)
    next_count = 0
    for index in range(segment_count):
        segment = state.segments[state.active_segments[index]]
        if len(program.rules):
            store_segment(state, segment)
        emit_cues(program, vocab, state, segment)
        state.active_segments[next_count] = segment["next"]
        next_count += segment["next"] != NONE
    return next_count
