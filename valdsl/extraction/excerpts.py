"""Locations of tokens in the corpus, and the text around them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.shard import Shard
from valdsl.extraction.batches import SPAN_TYPE
from valdsl.util.arrays import Array, compact_ids, compute_offsets, concatenate_ranges, join_runs

# The numbers, in its sentence, of the first and last tokens of a verb or dependent. The verb has a null label.
PHRASE_TYPE = pa.struct([("label", pa.int32()), ("first", pa.int32()), ("last", pa.int32())])
_MAX_UNCUT_TOKENS = 30  # a longer sentence is cut
_CONTEXT_TOKENS = 4  # kept on each side of the verb and its dependents


def find_sentence_indices(shard: Shard, tokens: Array | int) -> Array:
    return np.searchsorted(shard.sentence_starts, tokens, "right") - 1


def find_sentences(shard: Shard, documents: Array, sentence_numbers: Array) -> tuple[Array, Array]:
    """Return the indices of those of the sentences that are in `shard`, and their indices there."""
    keys = documents.astype(np.int64) << 32 | sentence_numbers
    shard_keys = shard.sentence_documents.astype(np.int64) << 32 | shard.sentence_numbers
    sentences = np.searchsorted(shard_keys, keys).clip(max=len(shard_keys) - 1)
    indices = np.flatnonzero(shard_keys[sentences] == keys)
    return indices, sentences[indices]


def get_token_locations(shard: Shard, tokens: Array, sentences: Array) -> list[Array]:
    """Return the document indices, sentence numbers and token numbers of `tokens`."""
    token_numbers = tokens - shard.sentence_starts[sentences] + 1
    return [shard.sentence_documents[sentences], shard.sentence_numbers[sentences], token_numbers]


def mark_phrases(shard: Shard, sentences: Array, phrases: pa.ListArray) -> tuple[pa.StringArray, pa.ListArray]:
    """Return the text of each of `sentences`, never cut inside a phrase, and the character spans of its `phrases`."""
    labels, first_numbers, last_numbers = phrases.flatten().flatten()
    offsets = compute_offsets(phrases.value_lengths().to_numpy())
    owners = np.repeat(np.arange(len(sentences)), np.diff(offsets))
    starts, stops = shard.sentence_starts[sentences], shard.sentence_starts[sentences + 1]
    first, last = (starts[owners] + numbers.to_numpy() - 1 for numbers in (first_numbers, last_numbers))
    context = np.where(stops - starts <= _MAX_UNCUT_TOKENS, np.int32(_MAX_UNCUT_TOKENS), np.int32(_CONTEXT_TOKENS + 1))
    excerpts = Excerpts(
        shard,
        sentences,
        np.maximum(np.minimum.reduceat(first, offsets[:-1]) - context, starts),
        np.minimum(np.maximum.reduceat(last, offsets[:-1]) + context + 1, stops),
    )
    spans = pa.StructArray.from_arrays([labels, *excerpts.get_spans(owners, first, last)], fields=list(SPAN_TYPE))
    return excerpts.texts, pa.ListArray.from_arrays(offsets, spans)


class Excerpts:
    """The text of token ranges, each within one sentence. An end that is not the sentence's becomes an ellipsis."""

    def __init__(self, shard: Shard, sentences: Array, starts: Array, stops: Array) -> None:
        self._starts, self._token_offsets = starts, compute_offsets(stops - starts)
        tokens = concatenate_ranges(starts, stops - starts)
        form_strings, forms = compact_ids(shard.forms, shard.word_forms.take(shard.words.take(tokens)))
        forms[self._token_offsets[:-1][starts > shard.sentence_starts[sentences]]] = len(form_strings)
        forms[self._token_offsets[1:][stops < shard.sentence_starts[sentences + 1]] - 1] = len(form_strings)
        self._has_space = ~shard.no_space_before.take(tokens)
        self._has_space[self._token_offsets[:-1]] = False
        unspaced_forms = pa.concat_arrays([form_strings, pa.array(["…"])])
        all_forms = pa.concat_arrays([unspaced_forms, pc.binary_join_element_wise(" ", unspaced_forms, "")])
        form_indices = forms + self._has_space * np.int32(len(unspaced_forms))
        lengths = pc.utf8_length(unspaced_forms).to_numpy().take(forms) + self._has_space
        self._character_offsets = compute_offsets(lengths)
        self.texts: Any = join_runs(all_forms.take(form_indices), self._token_offsets)

    def get_spans(self, excerpts: Array, first: Array, last: Array) -> tuple[Array, Array]:
        """Return the end-exclusive character offsets of the token ranges `first` to `last`, clipped to `excerpts`."""
        low, high = self._token_offsets[excerpts], self._token_offsets[excerpts + 1] - 1
        first, last = (np.clip(token - self._starts[excerpts] + low, low, high) for token in (first, last))
        origin = self._character_offsets[low]
        start = self._character_offsets[first] + self._has_space[first] - origin
        return start, self._character_offsets[last + 1] - origin
