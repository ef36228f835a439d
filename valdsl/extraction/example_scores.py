"""Scores cues as examples, after GDEX (Kilgarriff et al. 2008). A score depends on the cue's sentence alone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.shard import Shard
from valdsl.extraction.cues import ShardCues
from valdsl.util.arrays import Array, hash_strings, mix_bits

HASH_BITS = 26  # the low bits of a score; the 6 above them hold the penalty
_MAX_PENALTY = 63
_MIN_LENGTH, _MAX_LENGTH = 6, 13  # tokens
_SHARED_CUE_PENALTY = 16
_NOTE_PENALTIES = {"ambiguous": 6, "pronoun": 4}  # for each dependent with that `note`
_TERMINATORS = [".", "!", "?", "。", "！", "？", "؟", "।"]
_COUNTER_BITS = 11  # enough for the tokens of any sentence


def score_cues(shard: Shard, shard_cues: ShardCues, sentences: Array, sentence_scores: pa.Table) -> Array:
    """Return for each cue a penalty, followed by a hash of its sentence's text that breaks ties. Lower is better."""
    cues, arguments = shard_cues.cues, shard_cues.arguments
    sentence_penalties, sentence_hashes = (column.to_numpy() for column in sentence_scores.columns)
    penalties = sentence_penalties.take(sentences) + _SHARED_CUE_PENALTY * (cues["shares"] > 1)
    penalties += np.minimum(np.bincount(sentences)[sentences] - 1, 3)  # for the sentence's other verbs
    note_indices = pc.index_in(shard_cues.texts, pa.array(list(_NOTE_PENALTIES))).fill_null(-1).to_numpy()
    note_penalties = np.array([*_NOTE_PENALTIES.values(), 0])[np.append(note_indices, -1)]  # the last is for no note
    penalties += np.bincount(arguments["cue"], note_penalties[arguments["note"]], len(cues)).astype(np.int64)
    hashes = mix_bits(sentence_hashes[sentences] + (cues["token"] - shard.sentence_starts[sentences]).astype(np.uint64))
    scores: Array = np.minimum(penalties, _MAX_PENALTY).astype(np.uint64) << HASH_BITS | hashes >> 64 - HASH_BITS
    return scores.astype(np.uint32)


def score_sentences(shard: Shard) -> pa.Table:
    """Return each sentence's penalty, and a hash of its forms. They depend on no grammar."""
    forms, starts = shard.forms, shard.sentence_starts
    is_word, is_capitalized, is_lowercase, is_uppercase = (
        predicate(forms).to_numpy(zero_copy_only=False)
        for predicate in (pc.utf8_is_alpha, pc.utf8_is_title, pc.utf8_is_lower, pc.utf8_is_upper)
    )
    is_symbol = ~is_word & ~is_lowercase & ~is_capitalized  # punctuation, numbers and codes
    is_noise = is_symbol | (is_uppercase & ~is_capitalized)
    is_terminator, is_comma = (
        pc.is_in(forms, pa.array(marks)).to_numpy(zero_copy_only=False) for marks in (_TERMINATORS, [","])
    )
    # One sum over the tokens gives three counts and, in the remaining bits, the hash.
    packed = hash_strings(forms) << 3 * _COUNTER_BITS
    for index, flags in enumerate([is_noise & ~is_terminator & ~is_comma, is_terminator | is_comma, is_capitalized]):
        packed |= flags.astype(np.uint64) << index * _COUNTER_BITS
    sums = np.add.reduceat(packed[shard.word_forms].take(shard.words), starts[:-1])
    noise_count, mark_count, capitalized_count = (
        (sums >> index * _COUNTER_BITS & 2**_COUNTER_BITS - 1).astype(np.int64) for index in range(3)
    )
    first_forms, last_forms = (shard.word_forms[shard.words[tokens]] for tokens in (starts[:-1], starts[1:] - 1))
    lengths = np.diff(starts)
    penalties = (
        3 * np.maximum(_MIN_LENGTH - lengths, 0)
        + np.clip((lengths - _MAX_LENGTH + 1) // 2, 0, 20)
        + 6 * is_lowercase[first_forms]
        + 6 * ~is_terminator[last_forms]
        + np.minimum(3 * noise_count, 9)
        + np.clip(mark_count - 1, 0, 4)
        + np.clip(capitalized_count - 1, 0, 3)  # names
    )
    return pa.table({"penalty": penalties.astype(np.int16), "hash": sums})
