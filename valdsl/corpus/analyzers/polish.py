"""Polish orthography for the Morfeusz analyzer: sentence boundaries, and diacritics detached from their letters."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, partial
from typing import NamedTuple
from unicodedata import normalize

from valdsl.corpus.analyzers.prose import WordTest, replace_compatibility_characters
from valdsl.corpus.blocks import Reading

ABBREVIATION_TAG = "brev:pun"  # an abbreviation that requires a period
MAX_ABBREVIATION_LENGTH = 7
# A line that ends with a word too long for an abbreviation and a period, before a capital.
SENTENCE_PATTERN = re.compile(rb"[a-z]{%d}\.(?:\r?\n)+(?=[A-Z])" % (MAX_ABBREVIATION_LENGTH + 1))

_DASHES = "-–—―"
# An abbreviation ends a sentence only if it is one of these, or is also an ordinary word.
_FINAL_ABBREVIATION = re.compile("r|w|itd|itp|etc|br|bm|proc|tys|zł|gr|min|e|cd|cdn|jw|o")
# These are also ordinary words, but far more often abbreviations.
_NON_FINAL_ABBREVIATION = re.compile(
    "(?i)ul|al|pl|p|pt|św|ks|gen|por|red|art|dyr|prof|hab|im|tel|kard|bp|hr|sen|zob|doc|ang"
)

_OGONEKS = "\u02db\xb8"  # TeX documents also use a cedilla
_ACCENTS = f"{_OGONEKS}\xb4\u02ca\u02d9"
# Each spacing accent, the letters that take it, and its combining form.
_DIACRITICS = ((_OGONEKS, "aeAE", "\u0328"), ("\xb4\u02ca", "cnoszCNOSZ", "\u0301"), ("\u02d9", "zZ", "\u0307"))
_ACCENT = re.compile(f"[{_ACCENTS}]")
_SPACED_OGONEK = re.compile(f"(?<=[^\\W\\daeAE]) ?([{_OGONEKS}]) ?(?=[aeAE])")  # no word starts with `ą` or `ę`
_ACCENTED_WORD = re.compile(f"(?<![\\w{_ACCENTS}])\\w*[{_ACCENTS}][\\w{_ACCENTS}]*")


class SentenceEnd(IntEnum):
    """The context in which a word ends its sentence."""

    NEVER = 0
    BEFORE_CAPITAL = 1
    BEFORE_CAPITAL_OR_DIGIT = 2


class BoundaryFeatures(NamedTuple):
    """The properties of a space-delimited word that determine the sentence boundaries around it."""

    starts_with_capital: bool  # after any quotes, brackets and dashes
    starts_with_digit: bool
    is_dash: bool
    sentence_end: SentenceEnd


_intern_features = cache(BoundaryFeatures)


def compute_boundary_features(prefix: str, word: str, suffix: str, readings: Sequence[Reading]) -> BoundaryFeatures:
    """`prefix` and `suffix` are punctuation. `readings` are the last segment's, if `word` may be an abbreviation."""
    initial = word.lstrip(_DASHES)[:1]
    is_dash = bool(word) and not (prefix or initial or suffix)
    sentence_end = _classify_sentence_end(word, suffix if word else prefix, readings)
    return _intern_features(initial.isupper(), initial.isdigit(), is_dash, sentence_end)


def is_sentence_boundary(left: BoundaryFeatures, right: BoundaryFeatures) -> bool:
    if right.starts_with_capital:
        return left.sentence_end != SentenceEnd.NEVER
    return right.starts_with_digit and left.sentence_end == SentenceEnd.BEFORE_CAPITAL_OR_DIGIT


def _classify_sentence_end(word: str, suffix: str, readings: Sequence[Reading]) -> SentenceEnd:
    if not suffix.rstrip('"”“«»)]').endswith(tuple(".!?…")):
        return SentenceEnd.NEVER
    if suffix != ".":
        return SentenceEnd.BEFORE_CAPITAL
    last_part = word.rpartition(".")[2]
    if len(last_part) == 1 and last_part.isupper():  # an initial
        return SentenceEnd.NEVER
    abbreviation_count = sum(reading.tag == ABBREVIATION_TAG for reading in readings)
    if not abbreviation_count:
        return SentenceEnd.BEFORE_CAPITAL if last_part[-1:].isdigit() else SentenceEnd.BEFORE_CAPITAL_OR_DIGIT
    is_ordinary_word = abbreviation_count < len(readings) and not _NON_FINAL_ABBREVIATION.fullmatch(last_part)
    is_final = is_ordinary_word or _FINAL_ABBREVIATION.fullmatch(last_part)
    return SentenceEnd.BEFORE_CAPITAL if is_final else SentenceEnd.NEVER


def normalize_text(text: str, is_word: WordTest) -> str:
    """Return `text` in NFC, without PDF artifacts. `is_word` resolves ambiguous accents and spaces."""
    text = replace_compatibility_characters(text, is_word)
    if _ACCENT.search(text):
        text = _ACCENTED_WORD.sub(partial(_compose_word, is_word), _SPACED_OGONEK.sub(r"\1", text))
    return normalize("NFC", text)


def _compose_word(is_word: WordTest, match: re.Match[str]) -> str:
    """Try both orders, since PDF extractors put an accent either before or after its letter."""
    candidates = [_compose_accents(match[0], accent_first) for accent_first in (True, False)]
    return next(filter(is_word, candidates), candidates[0])


def _compose_accents(word: str, accent_first: bool) -> str:
    for accents, letters, combining in _DIACRITICS:
        patterns = [f"[{accents}]([{letters}])", f"([{letters}])[{accents}]"]
        for pattern in patterns if accent_first else reversed(patterns):
            word = normalize("NFC", re.sub(pattern, rf"\1{combining}", word))
    return word
