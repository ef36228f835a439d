"""Runs the VM on one shard, and allocates its state, which the VM cannot do itself."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from valdsl.corpus.blocks import MAX_SENTENCE_TOKENS
from valdsl.corpus.shard import Shard
from valdsl.matcher.caches import MatcherCache
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.jit.loader import has_machine_code, match_shard_natively
from valdsl.matcher.vm import tables as vm
from valdsl.matcher.vm.main_loop import match_shard
from valdsl.matcher.vm.nodes import follow_label, get_node_template
from valdsl.matcher.vocabulary import ShardVocabulary, TableLoader
from valdsl.util.arrays import BoolArray
from valdsl.util.errors import DataError, UsageError

# Below this many tokens times rules, interpreting the VM takes under a second, and saves compiling it on first use.
_INTERPRETED_WORK = 150_000
_HASH_ENTRIES = 2**20
_HASH_ENTRIES_PER_TOKEN = 128  # of a block, so that none fills a cache that was not nearly full
_BLOCK_TOKENS = 1024  # a block ends with the sentence that reaches this, and should fit the CPU cache
_MAX_NODES = 5_000_000


def _create_state(
    compiled: CompiledGrammar, tables: vm.Vocabulary, capacities: vm.Table, cache: MatcherCache
) -> vm.State:
    program = compiled.program
    max_path_length = int(np.diff(tables.sentence_starts).max()) + 4  # a path may also consume both edges
    fork_count = int(program.instructions["fork"].max(initial=0)) + 1
    position_count = 3 * _BLOCK_TOKENS + max_path_length  # a token may be a sentence, with two edges
    counts = np.zeros(vm.OVERFLOW + 1, np.int64)
    state = vm.State(
        **cache.get_tables(counts, capacities),
        counts=counts,
        capacity=capacities,
        words=np.zeros(len(tables.reading_starts) - 1, vm.WORD),
        nodes=np.zeros(capacities[vm.NODES], vm.NODE),
        labels=np.empty((capacities[vm.NODES], len(program.label_bits)), np.int32),
        items=np.zeros(capacities[vm.ITEMS], np.int64),
        segments=np.empty(capacities[vm.NODES], vm.SEGMENT),
        tree_nodes=np.zeros(max_path_length, vm.TREE_NODE),
        reached=np.zeros((2, max_path_length), np.int64),
        active_segments=np.zeros(_BLOCK_TOKENS, np.int64),
        item_list=np.zeros(position_count, vm.LIST_ENTRY),
        start_candidates=np.zeros(position_count + 128, np.int64),
        chunk_candidates=np.zeros(position_count // 64 + 1, np.int64),
        starts=np.zeros(position_count, np.int64),
        changes=np.empty(position_count * max_path_length, np.int32),
        backtrack_stack=np.zeros((fork_count + 1) * max_path_length, vm.BACKTRACK_POINT),
        failure=np.zeros(1, vm.FAILURE),
        generations=np.zeros(vm.RIGHT + 1, np.int64),
        visited=np.zeros((max_path_length, fork_count, 1 + program.tuples.shape[1]), np.int64),
        path=np.zeros(max_path_length, vm.CONSUMED_ITEM),
        saved_path=np.zeros(max_path_length, vm.CONSUMED_ITEM),
        selected_lines=np.zeros(max_path_length + len(program.lines), vm.SELECTED_LINE),
        watch=np.zeros(len(program.rules) + 1, np.int64),
        rule_hits=np.zeros(len(program.rules), np.int64),
        line_hits=np.zeros(len(program.lines), np.int64),
        skipped=np.zeros(len(compiled.skip_reasons), np.int64),
        cues=np.empty(capacities[vm.CUES], vm.CUE),
        arguments=np.empty(capacities[vm.ARGUMENTS], vm.ARGUMENT),
        texts=np.zeros((capacities[vm.TEXTS], 1 + compiled.max_field_count), np.int32),
        events=np.empty(capacities[vm.EVENTS], vm.EVENT),
    )
    counts[vm.GENERATION] = 1  # generation 0 marks unvisited forks
    counts[vm.BLOCK_TOKENS] = min(_BLOCK_TOKENS, 1 + capacities[vm.HASH_ENTRIES] // _HASH_ENTRIES_PER_TOKEN)
    counts[vm.TEXTS] = template_count = len(program.templates)  # a template without fields has only this row
    state.texts[:template_count, 0] = np.arange(template_count)
    state.texts[:template_count, 1:] = vm.NONE
    state.item_list[-1] = vm.EDGE_NODE, position_count - 1, position_count - 1, 0
    state.nodes["token"][vm.EDGE_NODE] = vm.NONE
    return state


def _estimate_capacities(compiled: CompiledGrammar, shard: Shard) -> vm.Table:
    """Return the tables' initial capacities. They are large, because untouched pages cost no memory."""
    token_count, capacities = len(shard.words), np.zeros(vm.EVENTS + 1, np.int64)
    capacities[[vm.CUES, vm.ARGUMENTS, vm.TEXTS, vm.EVENTS]] = token_count + len(compiled.program.templates)
    capacities[[vm.NODES, vm.ITEMS]] = 16 * (min(token_count, _BLOCK_TOKENS) + np.diff(shard.sentence_starts).max())
    capacities[vm.HASH_ENTRIES] = min(_HASH_ENTRIES, _HASH_ENTRIES_PER_TOKEN << token_count.bit_length())
    capacities[vm.READINGS] = 8 * capacities[vm.HASH_ENTRIES]
    return capacities


@dataclass(frozen=True)
class MatchResult:
    """The VM's output. The nodes and segments in `state` are those of the shard's last block."""

    vocabulary: ShardVocabulary
    tables: vm.Vocabulary
    state: vm.State

    @property
    def cues(self) -> vm.Table:
        return self.state.cues[: self.state.counts[vm.CUES]]

    @property
    def arguments(self) -> vm.Table:
        return self.state.arguments[: self.state.counts[vm.ARGUMENTS]]

    @property
    def texts(self) -> vm.Table:
        return self.state.texts[: self.state.counts[vm.TEXTS]]

    @property
    def events(self) -> vm.Table:
        return self.state.events[: self.state.counts[vm.EVENTS]]

    def get_readings(self, token: int) -> list[tuple[int, bool]]:
        """Return the index and liveness of each reading of `token`, which is in the last sentence."""
        tables, state = self.tables, self.state
        template = get_node_template(state, self._get_node(token))
        live_classes = state.readings["reading_class"][template["readings"] : template["readings_end"]]
        readings = range(*tables.reading_starts[tables.words[token] :][:2])
        return [(reading, tables.reading_classes[reading] in live_classes) for reading in readings]

    def _get_node(self, token: int) -> int:
        return vm.FIRST_NODE + token - int(self.state.counts[vm.FIRST_TOKEN])

    def get_links(self, token: int) -> dict[str, int]:
        """Return the token that each link of `token`, which is in the last sentence, points to."""
        compiled, node = self.vocabulary.compiled, self._get_node(token)
        targets = {name: follow_label(compiled.program, self.state, node, n) for n, name in enumerate(compiled.labels)}
        return {name: int(self.state.nodes[target]["token"]) for name, target in targets.items() if target != vm.NONE}


def validate_shard(shard: Shard) -> None:
    """Raise DataError unless every index in `shard` is in range, because compiled code checks none."""

    def check_column(is_valid: object, column: str) -> None:
        if not is_valid:
            raise DataError(f"a shard of the corpus store has an invalid `{column}` column; run `valdsl cache --clear`")

    token_count, word_count, reading_count = len(shard.words), len(shard.word_forms), len(shard.reading_bases)
    index_columns = {  # the expected length, and the length of the indexed table
        "words": (token_count, word_count),
        "word_forms": (word_count, len(shard.forms)),
        "word_relations": (word_count, len(shard.relations)),
        "word_miscs": (word_count, len(shard.miscs)),
        "reading_bases": (reading_count, len(shard.bases)),
        "reading_tags": (reading_count, len(shard.tags)),
    }
    for name, (length, limit) in index_columns.items():
        indices = getattr(shard, name)
        check_column(len(indices) == length > 0 and indices.min() >= 0 and indices.max() < limit, name)
    for name, total in (("sentence_starts", token_count), ("reading_starts", reading_count)):
        offsets = getattr(shard, name)
        check_column(len(offsets) > 1 and offsets[0] == 0 and offsets[-1] == total, name)
        check_column((offsets[1:] > offsets[:-1]).all(), name)
    check_column(len(shard.reading_starts) == word_count + 1, "reading_starts")
    check_column(len(shard.reading_chosen) == reading_count, "reading_chosen")
    sentence_lengths = np.diff(shard.sentence_starts)
    check_column(sentence_lengths.max() <= MAX_SENTENCE_TOKENS, "sentence_starts")
    check_column(len(shard.heads) == token_count, "heads")
    if shard.heads.max() > 0:
        check_column((np.maximum.reduceat(shard.heads, shard.sentence_starts[:-1]) <= sentence_lengths).all(), "heads")


def should_run_natively(compiled: CompiledGrammar, token_count: int) -> bool:
    return (
        token_count * (len(compiled.grammar.rules) + len(compiled.program.tree_statements) + 15) > _INTERPRETED_WORK
        or has_machine_code()
    )


def run_matcher(
    compiled: CompiledGrammar,
    shard: Shard,
    watch: Mapping[int, int] | None = None,
    native: bool | None = None,
    low_priors: BoolArray | None = None,
    load_table: TableLoader | None = None,
    cache: MatcherCache | None = None,
) -> MatchResult:
    """Match `shard`. `watch` maps rule indices, or CLAUSE_EVENT, to the level of events to log."""
    validate_shard(shard)
    is_native = should_run_natively(compiled, len(shard.words)) if native is None else native
    match_function = match_shard_natively if is_native else match_shard
    vocabulary = ShardVocabulary(compiled, shard, low_priors, load_table)
    cache, watch = cache or MatcherCache(compiled), watch or {}
    tables, capacities = cache.intern_classes(vocabulary.build_tables()), _estimate_capacities(compiled, shard)
    program = compiled.get_program_without_lookaheads() if vm.WATCH_FAILURES in watch.values() else compiled.program
    while capacities[vm.NODES] < _MAX_NODES:
        state = _create_state(compiled, tables, capacities, cache)
        for rule, level in watch.items():
            state.watch[rule] = level
        while True:
            with np.errstate(over="ignore"):  # hashes wrap around
                match_function(program, tables, state)
            if not state.counts[vm.OVERFLOW] and state.counts[vm.NEXT_SENTENCE] == len(shard.sentence_starts) - 1:
                cache.record_counts(state.counts)
                return MatchResult(vocabulary, tables, state)
            cache.clear_tables()  # which bounds memory for any number of node templates
            if state.counts[vm.OVERFLOW]:
                break
            state = state._replace(**cache.get_tables(state.counts, capacities))
        capacities[state.counts[vm.OVERFLOW] - 1] *= 4
    raise UsageError(f"the rules make more than {_MAX_NODES:,} items of one sentence")
