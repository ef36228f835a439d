"""Rank the uses whose texts are read after matching: those of idioms, and those beyond a frame's stored examples."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

_PREFERRED_WORD_COUNT = 9
_FRAGMENT_PENALTY = 8
_DOCUMENT_PENALTY = 4  # for each better text from the same document
_FIRST_LETTER = re.compile(r"[\W\d_]{0,3}([^\W\d_])")


class Candidate(NamedTuple):
    text: str
    document_index: int
    penalty: int  # for its frame and dependents; one point counts as three words too many


def rank_examples(candidates: Iterable[Candidate]) -> list[int]:
    """Return the indices of `candidates`, the best first: whole sentences of about nine words, from many documents."""
    scored = sorted(
        (_compute_penalty(item), item.text, index, item.document_index) for index, item in enumerate(candidates)
    )
    document_counts: Counter[int] = Counter()
    ranked = []
    for penalty, text, index, document_index in scored:
        ranked.append((penalty + _DOCUMENT_PENALTY * document_counts[document_index], text, index))
        document_counts[document_index] += 1
    return [index for *_, index in sorted(ranked)]


def _compute_penalty(candidate: Candidate) -> int:
    text = candidate.text
    first_letter = _FIRST_LETTER.match(text)
    is_fragment = not first_letter or first_letter[1].islower() or "…" in text
    return 3 * candidate.penalty + abs(text.count(" ") + 1 - _PREFERRED_WORD_COUNT) + _FRAGMENT_PENALTY * is_fragment
