"""The item list: the items of the segments that are matched together, and the rules that may start at each.

It is doubly linked, so a *position* keeps its index while phrases are built. Each segment has an edge on both sides,
and beyond every edge is the last row, which links to itself.
"""

from valdsl.matcher.vm.intrinsics import find_lowest_bit, gather_bits
from valdsl.matcher.vm.tables import (
    CHANGES,
    EDGE_NODE,
    FIRST,
    POSITIONS,
    PREVIOUS,
    REQUIRED,
    RULE_WORD,
    SECOND,
    Index,
    State,
)


def load_segments(state: State, segment_count: Index) -> None:
    """Fill the item list from the first `segment_count` of `active_segments`."""
    position, outside = 0, len(state.item_list) - 1
    for segment_index in range(segment_count):
        segment_id = state.active_segments[segment_index]
        segment = state.segments[segment_id]
        segment["left_edge"] = position
        for index in range(segment["start"] - 1, segment["stop"] + 1):
            entry, is_item = state.item_list[position], segment["start"] <= index < segment["stop"]
            entry["node"], entry["segment"] = state.items[index] if is_item else EDGE_NODE, segment_id
            entry["previous"], entry["next"] = position - 1, position + 1
            state.start_candidates[position] = 0
            position += 1
        state.item_list[segment["left_edge"]]["previous"] = state.item_list[position - 1]["next"] = outside
    state.counts[POSITIONS] = position
    for index in range(position, (position | 63) + 1):  # `gather_bits` reads whole chunks
        state.start_candidates[index] = 0


def store_segment(state: State, segment: Index) -> None:
    """Write `segment`'s remaining items back to `items`."""
    stop, entry = segment["start"], state.item_list[state.item_list[segment["left_edge"]]["next"]]
    while entry["node"] != EDGE_NODE:
        state.items[stop] = entry["node"]
        stop, entry = stop + 1, state.item_list[entry["next"]]
    segment["stop"] = stop


def remove_item(state: State, position: Index) -> None:
    entry = state.item_list[position]
    if entry["node"] != EDGE_NODE:
        state.item_list[entry["previous"]]["next"] = entry["next"]
        state.item_list[entry["next"]]["previous"] = entry["previous"]
        entry["node"], state.start_candidates[position] = EDGE_NODE, 0


def get_test_results(state: State, position: Index) -> Index:
    return state.nodes[state.item_list[position]["node"]]["test_results"]


def _get_start_candidates(state: State, position: Index) -> Index:
    """Return a bit for each rule of the current group that may start at `position`."""
    entry, word = state.item_list[position], state.counts[RULE_WORD]
    return (
        state.lookaheads[get_test_results(state, entry["previous"]), word + PREVIOUS]
        & state.lookaheads[get_test_results(state, position), word + FIRST]
        & state.lookaheads[get_test_results(state, entry["next"]), word + SECOND]
    )


def _set_candidates(state: State, position: Index, candidates: Index) -> Index:
    state.start_candidates[position] = candidates
    state.chunk_candidates[position >> 6] |= candidates
    return candidates


def may_start(state: State, rule: Index, position: Index) -> bool:
    return _get_start_candidates(state, position) >> (rule & 63) & 1 != 0  # type: ignore[no-any-return]


def start_rule_group(state: State, segment_count: Index) -> Index:
    """Fill `start_candidates` for the current group of 64 rules, and return those that may start anywhere."""
    word, edge_row, rules = state.counts[RULE_WORD], state.nodes[EDGE_NODE]["test_results"], 0
    for chunk in range((state.counts[POSITIONS] + 63) >> 6):
        state.chunk_candidates[chunk] = 0
    for index in range(segment_count):
        segment = state.segments[state.active_segments[index]]
        position, row, started = segment["left_edge"], edge_row, 0
        required, also_required = 0, 0
        while position != len(state.item_list) - 1:  # from edge to edge; `started` is for the item before
            entry, preceded = state.item_list[position], state.lookaheads[row, word + PREVIOUS]
            row = state.nodes[entry["node"]]["test_results"]
            rules |= _set_candidates(state, entry["previous"], started & state.lookaheads[row, word + SECOND])
            started, position = preceded & state.lookaheads[row, word + FIRST], entry["next"]
            required |= state.lookaheads[row, word + REQUIRED]
            also_required |= state.lookaheads[row, word + REQUIRED + 1]
        segment["required"], segment["also_required"] = required, also_required
    return rules


def record_change(state: State, position: Index, is_changed: Index) -> None:
    """If `is_changed`, have `apply_changes` update the candidates around `position`."""
    state.changes[state.counts[CHANGES]] = position
    state.counts[CHANGES] += is_changed


def apply_changes(state: State) -> Index:
    """Update `start_candidates` around the recorded changes, and return the rules that may start there."""
    word, rules = state.counts[RULE_WORD], 0
    for index in range(state.counts[CHANGES]):
        position = state.changes[index]
        previous, following = state.item_list[position]["previous"], state.item_list[position]["next"]
        before = _get_start_candidates(state, previous)
        here = _get_start_candidates(state, position)
        after = _get_start_candidates(state, following)
        rules |= _set_candidates(state, previous, before) | _set_candidates(state, position, here)
        rules |= _set_candidates(state, following, after)
        segment, row = state.segments[state.item_list[position]["segment"]], get_test_results(state, position)
        segment["required"] |= state.lookaheads[row, word + REQUIRED]
        segment["also_required"] |= state.lookaheads[row, word + REQUIRED + 1]
    state.counts[CHANGES] = 0
    return rules


def list_starts(state: State, rule: Index, min_generation: Index) -> Index:
    """List in `starts` the positions where `rule` may match, in segments shortened since `min_generation`."""
    start_count = 0
    for chunk in range((state.counts[POSITIONS] + 63) >> 6):
        if not state.chunk_candidates[chunk] >> (rule & 63) & 1:
            continue
        bits = gather_bits(state.start_candidates, 64 * chunk, rule & 63)
        while bits:
            position = 64 * chunk + find_lowest_bit(bits)
            bits &= bits - 1
            segment = state.segments[state.item_list[position]["segment"]]
            state.starts[start_count] = position
            start_count += (
                (segment["required"] & segment["also_required"]) >> (rule & 63)
                & (segment["rule"] <= rule)
                & (segment["shortened"] >= min_generation)
            )
    return start_count
