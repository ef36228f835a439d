"""Conversion of spaCy's `Doc` objects to a block, through their attribute arrays."""

from typing import Any

import numpy as np
import pyarrow as pa

from valdsl.corpus.blocks import (
    MAX_SENTENCE_TOKENS,
    Block,
    compute_sentence_indices,
    create_empty_heads,
    encode_word,
)

_WORD_ATTRIBUTES = ["ORTH", "LEMMA", "TAG", "POS", "MORPH", "DEP"]


def convert_docs(docs: list[Any]) -> Block:
    """Return the tokens of `docs`, which must not be empty. Each starts a sentence."""
    rows = np.concatenate([doc.to_array([*_WORD_ATTRIBUTES, "SPACY", "SENT_START", "HEAD"]) for doc in docs])
    has_space, sentence_flags, head_offsets = rows[:, len(_WORD_ATTRIBUTES) :].view(np.int64).T
    starts_sentence = sentence_flags == 1
    starts_sentence[np.cumsum([0, *map(len, docs[:-1])])] = True
    word_types, words = np.unique(rows[:, : len(_WORD_ATTRIBUTES)], axis=0, return_inverse=True)
    strings = docs[0].vocab.strings
    records = [_encode_word_type(*map(strings.__getitem__, word_type)) for word_type in word_types.tolist()]
    heads = create_empty_heads(len(rows))
    if docs[0].has_annotation("DEP"):
        # The store splits an overlong sentence, so a head beyond the split becomes a root.
        indices = compute_sentence_indices(starts_sentence) % MAX_SENTENCE_TOKENS
        numbers = indices + head_offsets + 1
        heads = np.where((head_offsets != 0) & (numbers > 0) & (numbers <= MAX_SENTENCE_TOKENS), numbers, 0)
    return Block(
        pa.array(records, pa.string()),
        words.ravel().astype(np.int32),
        np.append(False, has_space[:-1] == 0) & ~starts_sentence,
        starts_sentence,
        heads.astype(np.int32),
    )


def _encode_word_type(orth: str, lemma: str, xpos: str, upos: str, features: str, relation: str) -> str:
    features = "" if features == "_" else features
    tag = f"{xpos}\t{upos}\t{features}" if xpos or upos or features else ""
    return encode_word(orth, [(lemma, tag, bool(lemma or tag))], relation)
