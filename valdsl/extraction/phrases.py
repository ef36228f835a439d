"""Extends each dependent to its whole phrase, which includes its own dependents."""

import numpy as np
import pyarrow.compute as pc

from valdsl.corpus.shard import Shard
from valdsl.matcher.vm.tables import Table
from valdsl.util.arrays import Array

_SEPARATOR_PATTERN = r"^[,;:.!?…\p{Pd}]+$"  # punctuation that, unlike a bracket or quote, has no partner
_MAX_VERB_DEPTH = 3  # of verbs that depend on verbs, such as a chain of infinitives


def extend_over_dependents(shard: Shard, cues: Table, arguments: Table) -> None:
    """Extend those of `arguments` that are themselves a cue's verb over its dependents, but not across their verb."""
    cue_tokens, owners = np.ascontiguousarray(cues["token"]), np.ascontiguousarray(arguments["cue"])
    token_cues = np.full(len(shard.words), -1, np.int32)
    token_cues[cue_tokens] = np.arange(len(cues))
    inner_cues = token_cues[arguments["token"]]
    rows = np.flatnonzero((inner_cues >= 0) & (inner_cues != owners))
    inner_cues, verbs, tokens = inner_cues[rows], cue_tokens[owners[rows]], arguments["token"][rows]
    is_inner = np.zeros(len(cues), bool)
    is_inner[inner_cues] = True
    inner_rows = np.flatnonzero(is_inner[owners])
    for _ in range(_MAX_VERB_DEPTH):
        for bound, combine in ((arguments["first"], np.minimum), (arguments["last"], np.maximum)):
            cue_bounds = cue_tokens.copy()
            combine.at(cue_bounds, owners[inner_rows], bound[inner_rows])
            extended = combine(bound[rows], cue_bounds[inner_cues])
            bound[rows] = np.where(np.sign(extended - verbs) == np.sign(tokens - verbs), extended, bound[rows])


def extend_to_subtrees(shard: Shard, verbs: Array, arguments: Table) -> None:
    """Set `first` and `last` of `arguments`, whose verbs are the tokens `verbs`. No phrase contains its verb."""
    subtree_first, subtree_last = _find_subtree_bounds(shard)
    tokens, groups = arguments["token"], arguments["group"]  # a group includes function words and conjuncts
    first = np.minimum(subtree_first[groups], arguments["first"])
    last = np.maximum(subtree_last[groups], arguments["last"])
    # The antecedent of a relative clause, for example, ends where the verb's subtree starts.
    verb_first = np.where(tokens < subtree_first[verbs], subtree_first[verbs], verbs)
    verb_last = np.where(tokens > subtree_last[verbs], subtree_last[verbs], verbs)
    arguments["first"] = np.where(tokens < verbs, first, np.maximum(first, np.minimum(verb_last + 1, tokens)))
    arguments["last"] = np.where(tokens > verbs, last, np.minimum(last, np.maximum(verb_first - 1, tokens)))
    is_separator = pc.match_substring_regex(shard.forms, _SEPARATOR_PATTERN).to_numpy(zero_copy_only=False)
    for bound, step in ((arguments["first"], 1), (arguments["last"], -1)):
        rows = np.arange(len(arguments))
        while len(rows):
            rows = rows[is_separator[shard.word_forms[shard.words[bound[rows]]]] & (bound[rows] != tokens[rows])]
            bound[rows] += step


def _find_subtree_bounds(shard: Shard) -> tuple[Array, Array]:
    """Return the first and last token of each token's subtree, by pointer doubling, which ends even on a cycle."""
    lengths = np.diff(shard.sentence_starts)
    ancestors = np.where(shard.heads > 0, np.repeat(shard.sentence_starts[:-1], lengths) + shard.heads - 1, -1)
    first, last = (np.arange(len(ancestors), dtype=np.int32) for _ in range(2))
    tokens = np.flatnonzero(ancestors >= 0)
    for _ in range(int(lengths.max()).bit_length()):
        targets = ancestors[tokens]
        np.minimum.at(first, targets, first[tokens])
        np.maximum.at(last, targets, last[tokens])
        ancestors[tokens] = ancestors[targets]
        tokens = tokens[ancestors[tokens] >= 0]
    return first, last
