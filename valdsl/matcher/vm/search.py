"""The search for a rule's longest match.

The search backtracks, but visits each fork once for each position and agreement tuple, so it takes polynomial time.
"""

from valdsl.matcher.vm.intrinsics import find_lowest_bit
from valdsl.matcher.vm.item_list import get_test_results
from valdsl.matcher.vm.memory import allocate_row, log_event
from valdsl.matcher.vm.nodes import passes_test
from valdsl.matcher.vm.tables import (
    ALL_TUPLES,
    BEGIN,
    BODY,
    CONSUME,
    EDGE_NODE,
    END,
    FAILED_AGREEMENT,
    FAILED_TEST,
    GENERATION,
    LEFT,
    NONE,
    RIGHT,
    Index,
    Program,
    State,
    Table,
    Vocabulary,
)
from valdsl.matcher.vm.transitions import unify_agreement

_UNRECORDED_DEPTH = 8  # up to this depth, a fork with one option is not recorded as visited


def find_local_match(program: Program, state: State, rule: Index, start: Index) -> Index:
    """Return the local instruction by which the item at `start` alone must match `rule`, or else NONE."""
    entry = program.instructions[program.rules[rule]["code"]]
    if not entry["is_local"]:
        return NONE
    options = _get_options(state, entry, start)
    counter = program.successors[entry["successors"] + find_lowest_bit(options)]
    instruction = program.instructions[counter]
    must_accept = _get_options(state, instruction, state.item_list[start]["next"]) == instruction["accept"]
    return counter if (options & options - 1 == 0) & must_accept & (instruction["is_local"] != 0) else NONE


def find_longest_match(
    program: Program, vocab: Vocabulary, state: State, rule: Index, start: Index
) -> tuple[Index, Index, Index]:
    """Return the position after the match (`start` for no match), the length of its `path`, and its set of tuples.

    A state that failed from one start fails from the next, so the body's generation changes only when the items do.
    """
    instruction = program.instructions[program.rules[rule]["code"]]
    item: Index = EDGE_NODE
    position: Index = state.item_list[start]["previous"] if instruction["next_phase"] == LEFT else start
    depth, allowed, stack_size = 0, ALL_TUPLES, 0
    end, end_stack_size = start, 0
    best_end, best_depth, best_allowed, is_best_saved = start, 0, ALL_TUPLES, False
    state.failure[0]["rank"] = NONE
    state.generations[LEFT] = allocate_row(state, GENERATION)
    while True:  # `instruction` has succeeded, on `item` if it consumes, and `position` is that of the next item
        options, successors = _get_options(state, instruction, position), instruction["successors"]
        if (
            instruction["view"] != NONE
            and item != EDGE_NODE
            and options & ~(instruction["accept"] if allowed == ALL_TUPLES else 0)  # a lone item needs no check
        ):
            allowed = unify_agreement(program, vocab, state, item, instruction["test"], instruction["view"], allowed)
            if allowed == NONE:
                options = _record_failure(state, depth - 1, FAILED_AGREEMENT)
        if options & instruction["accept"]:
            options ^= instruction["accept"]
            if instruction["next_phase"] != BODY:
                best_end, best_depth, best_allowed, is_best_saved = end, depth, allowed, False
                stack_size = end_stack_size
            elif position > best_end:
                best_end, best_depth, best_allowed, is_best_saved = position, depth, allowed, False
        if (
            (options & options - 1 or (options and depth > _UNRECORDED_DEPTH))
            and instruction["fork"] != NONE
            and not _visit_fork(state, instruction, start, position, allowed)
        ):
            options = 0

        while True:  # until a successor succeeds
            if not options:
                if stack_size == 0:
                    _copy_path(state.saved_path, state.path, best_depth if is_best_saved else 0)
                    return best_end, best_depth, best_allowed
                stack_size -= 1
                point = state.backtrack_stack[stack_size]
                options, successors = point["options"], point["successors"]
                position, depth, allowed = point["position"], point["depth"], point["allowed"]
                if depth < best_depth and not is_best_saved:
                    _copy_path(state.path, state.saved_path, best_depth)
                    is_best_saved = True
            counter = program.successors[successors + find_lowest_bit(options)]
            if options & options - 1:
                point = state.backtrack_stack[stack_size]
                point["options"], point["successors"] = options & options - 1, successors
                point["position"], point["depth"], point["allowed"] = position, depth, allowed
                stack_size += 1
            entry = state.item_list[position]
            instruction, item, options = program.instructions[counter], entry["node"], 0
            if instruction["op"] == CONSUME:
                consumed = state.path[depth]
                consumed["instruction"], consumed["node"], consumed["position"] = counter, item, position
                position = entry["previous"] if instruction["phase"] == LEFT else entry["next"]
                if (item != EDGE_NODE or (instruction["phase"] != BODY and position != consumed["position"])) and (
                    not instruction["is_tested"] or passes_test(program, state, instruction["test"], item)
                ):
                    depth += 1
                    break
                _record_failure(state, depth, FAILED_TEST)
            elif instruction["op"] != END:
                position = start if instruction["op"] == BEGIN else position
                break
            elif position > best_end:
                end, end_stack_size = position, stack_size
                state.generations[RIGHT] = allocate_row(state, GENERATION)
                break


def _get_options(state: State, instruction: Index, position: Index) -> Index:
    """Return a bit for each successor of `instruction` that may succeed if the next item is at `position`."""
    lookaheads = state.lookaheads[get_test_results(state, position), instruction["word"]]
    return lookaheads >> instruction["shift"] & instruction["mask"]


def _record_failure(state: State, depth: Index, cause: Index) -> Index:
    """Keep the failure of `path[depth]` if no other came further, and return no options."""
    if 2 * depth + cause >= state.failure[0]["rank"]:
        state.failure[0]["rank"] = 2 * depth + cause
        state.failure[0]["instruction"] = state.path[depth]["instruction"]
        state.failure[0]["node"] = state.path[depth]["node"]
    return 0


def log_failure(state: State, rule: Index, start: Index) -> None:
    """Log the failure that `_record_failure` has kept, if there is one."""
    failure = state.failure[0]
    if failure["rank"] != NONE:
        first, token = state.nodes[state.item_list[start]["node"]]["first"], state.nodes[failure["node"]]["token"]
        log_event(state, rule, first, failure["rank"] >> 1, token, failure["instruction"], failure["rank"] & 1)


def _copy_path(source: Table, target: Table, length: Index) -> None:
    for index in range(length):
        target[index] = source[index]


def _visit_fork(state: State, instruction: Index, start: Index, position: Index, allowed: Index) -> bool:
    """Return whether the set `allowed` has a tuple that is untried at this fork and `position`, and record them all."""
    segment = state.item_list[start]["segment"]
    fork, generation = instruction["fork"], state.generations[instruction["next_phase"]] * len(state.segments) + segment
    position = min(position - state.segments[segment]["left_edge"], len(state.visited) - 1)
    is_first_visit = state.visited[position, fork, 0] != generation
    state.visited[position, fork, 0] = generation
    untried = 0
    for column in range(state.tuple_sets.shape[1]):
        tried = 0 if is_first_visit else state.visited[position, fork, column + 1]
        untried |= state.tuple_sets[allowed, column] & ~tried
        state.visited[position, fork, column + 1] = state.tuple_sets[allowed, column] | tried
    return is_first_visit or untried != 0
