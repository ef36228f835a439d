"""The Morfeusz 2 analyzer for Polish. Tokens get every reading, and none is chosen.

Morfeusz returns a segmentation graph: `miałem` is one word, or `miał` and `em`. The graph reader shares the
functions for such graphs and their tags.
"""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow.compute as pc

from valdsl.corpus.analyzers.base import Analyzer
from valdsl.corpus.analyzers.polish import (
    ABBREVIATION_TAG,
    MAX_ABBREVIATION_LENGTH,
    SENTENCE_PATTERN,
    BoundaryFeatures,
    compute_boundary_features,
    is_sentence_boundary,
    normalize_text,
)
from valdsl.corpus.analyzers.prose import PARAGRAPH_BREAK, detect_line_width, split_words
from valdsl.corpus.blocks import BLOCK_TOKENS, SEPARATOR, Block, BlockBuilder, Reading, Token, decode_token, encode_word
from valdsl.util.arrays import BoolArray, IndexArray
from valdsl.util.errors import DataError, UsageError, ValdslError

Edge = tuple[int, int]  # the start and end node of a segment

MAX_WORD_LENGTH = 100  # characters; a longer word is not analyzed
_UNKNOWN_TAG = "ign"
_PUNCTUATION = r"""[.,;:!?…"„”“«»'‘’*()\[\]]"""
_PUNCTUATED_WORD = re.compile(f"({_PUNCTUATION}*)(.*?)({_PUNCTUATION}*)")
_USUALLY_NOUN = re.compile(r"(?i).*działem|tyłem")  # although `udział|em` and `tył|em` exist
_HOMONYM_SUFFIX = re.compile(r"(?<=.):[A-Za-z][^:]*$")
_CACHE_SIZE = 300_000

# The language check.
_MIN_WORD_LENGTH = 4  # many shorter foreign words are also Polish: `to`, `be`, `la`
_MAX_UNKNOWN_SHARE = 0.7  # Polish without diacritics has about 0.4, and other languages about 0.9
_MIN_WORD_COUNT = 10  # fewer words do not identify a language
_EARLY_CHECK_WORD_COUNT = 200_000  # a long file is rejected without analyzing all of it

_morfeusz_lock = threading.Lock()  # threads share one instance, since each instance leaks memory


class MorfeuszAnalyzer(Analyzer):
    sentence_pattern = SENTENCE_PATTERN
    supports_batches = True

    def __init__(self, model: str = "") -> None:
        if model:
            raise UsageError(f"the analyzer `morfeusz` takes no model, but got `{model}`")

    def get_version(self) -> str:
        if not is_available():
            return ""
        import morfeusz2

        return f"{morfeusz2.__version__} {_load_morfeusz().dict_id()}"

    def analyze_document(self, chunks: Iterable[str], line_width: int) -> Iterator[Block]:
        word_count = unknown_count = 0
        for block in _build_blocks(chunks, line_width):
            is_word, is_unknown = _classify_words(block)
            word_count += int(is_word.sum())
            unknown_count += int(is_unknown.sum())
            _check_language(word_count, unknown_count, _EARLY_CHECK_WORD_COUNT)
            yield block
        _check_language(word_count, unknown_count, _MIN_WORD_COUNT)

    def check_documents(self, block: Block, offsets: IndexArray) -> None:
        counts = (np.diff(np.cumsum(flags)[offsets], prepend=0).tolist() for flags in _classify_words(block))
        for word_count, unknown_count in zip(*counts, strict=True):
            _check_language(word_count, unknown_count, _MIN_WORD_COUNT)


def is_available() -> bool:
    return find_spec("morfeusz2") is not None


def analyze_text(text: str) -> list[list[Token]]:
    """Return the sentences of a short `text`, without a language check."""
    sentences: list[list[Token]] = []
    for records, starts_sentence in _tokenize_text([text], detect_line_width(text)):
        if starts_sentence:
            sentences.append([])
        sentences[-1] += (decode_token(record, no_space_before=index > 0) for index, record in enumerate(records))
    return sentences


def strip_homonym_suffix(lemma: str, orth: str) -> str:
    """Return `lemma` without the suffix that distinguishes homonyms, as in `stać:Vi`."""
    return lemma if ":" not in lemma or ":" in orth else _HOMONYM_SUFFIX.sub("", lemma)


def is_abbreviation_tag(tag: str) -> bool:
    return tag == ABBREVIATION_TAG


def is_clitic_tag(tag: str) -> bool:
    """Return whether a segment with `tag` is written without a space before it, as `em` is in `miałem`."""
    return tag.startswith("aglt")


def find_cheapest_path(costs: Mapping[Edge, float]) -> list[Edge] | None:
    """Return the minimum-cost path from the first node to the last, or None if they are not connected."""
    edges = sorted(costs)
    first_node, node = edges[0][0], max(stop for _, stop in edges)
    best = {first_node: (0.0, first_node)}  # node: (cost, predecessor)
    for start, stop in edges:
        if start in best:
            cost = best[start][0] + costs[start, stop]
            if stop not in best or cost < best[stop][0]:
                best[stop] = cost, start
    if node not in best:
        return None
    path = []
    while node != first_node:
        path.append((best[node][1], node))
        node = best[node][1]
    return path[::-1]


def _build_blocks(chunks: Iterable[str], line_width: int) -> Iterator[Block]:
    builder = BlockBuilder()
    for records, starts_sentence in _tokenize_text(chunks, line_width):
        builder.add_token(records[0], False, starts_sentence)
        for record in records[1:]:
            builder.add_token(record, True, False)
        if len(builder) >= BLOCK_TOKENS:
            yield builder.take_block()
    yield builder.take_block()


def _classify_words(block: Block) -> list[BoolArray]:
    """Flag the tokens that are words, and those that are unknown words, excluding names, numbers and short words."""
    forms = pc.list_element(pc.split_pattern(block.records, SEPARATOR, max_splits=1), 0)
    is_word = pc.and_not(pc.utf8_is_alpha(pc.utf8_slice_codeunits(forms, 0, 1)), pc.utf8_is_title(forms))
    is_word = pc.and_(is_word, pc.greater_equal(pc.utf8_length(forms), _MIN_WORD_LENGTH))
    is_unknown = pc.and_(is_word, pc.ends_with(block.records, f"{SEPARATOR}{_UNKNOWN_TAG}{SEPARATOR}"))
    return [flags.to_numpy(zero_copy_only=False)[block.words] for flags in (is_word, is_unknown)]


def _check_language(word_count: int, unknown_count: int, min_word_count: int) -> None:
    if word_count >= min_word_count and unknown_count > _MAX_UNKNOWN_SHARE * word_count:
        raise DataError(
            f"the text is not Polish: Morfeusz does not know {unknown_count / word_count:.0%} of its words; "
            "for another language, use the rules `ud` or `english` with --analyzer spacy:MODEL"
        )


def _tokenize_text(chunks: Iterable[str], line_width: int) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Yield the records of each space-delimited word's tokens, and whether the word starts a sentence."""
    previous: BoundaryFeatures | None = None
    pending_dashes: list[tuple[str, ...]] = []  # a dash after final punctuation joins the next word's sentence
    for words in split_words((normalize_text(chunk, _is_word) for chunk in chunks), line_width, _is_word):
        for word in words:
            if word == PARAGRAPH_BREAK:
                yield from ((dash, False) for dash in pending_dashes)
                previous, pending_dashes = None, []
                continue
            records, features = _analyze_word(word)
            if previous and previous.sentence_end and features.is_dash and not pending_dashes:
                pending_dashes.append(records)
                continue
            # Testing `sentence_end` first saves a call for most words.
            starts_sentence = previous is None or (
                bool(previous.sentence_end) and is_sentence_boundary(previous, features)
            )
            if pending_dashes:
                yield pending_dashes.pop(), starts_sentence
                starts_sentence = False
            yield records, starts_sentence
            previous = features
    yield from ((dash, False) for dash in pending_dashes)


@lru_cache(_CACHE_SIZE)
def _analyze_word(text: str) -> tuple[tuple[str, ...], BoundaryFeatures]:
    """Analyze a space-delimited word, including the punctuation around it."""
    match = _PUNCTUATED_WORD.fullmatch(text) if len(text) <= MAX_WORD_LENGTH else None
    if not match:
        return (_encode_unknown_word(text),), compute_boundary_features(text, "", "", ())
    prefix, word, suffix = match.groups()
    may_be_abbreviation = suffix.startswith(".") and 0 < len(word) <= MAX_ABBREVIATION_LENGTH
    records = _segment_word(word, may_be_abbreviation) if word else ()
    readings = decode_token(records[-1]).readings if may_be_abbreviation else ()
    if prefix:
        records = _segment_word(prefix, False) + records
    if suffix:
        records += _segment_word(suffix, False)
    return records, compute_boundary_features(prefix, word, suffix, readings)


def _encode_unknown_word(word: str) -> str:
    return encode_word(word, [(word, _UNKNOWN_TAG, False)])


def _is_word(text: str) -> bool:
    records, _ = _analyze_word(text)
    return all(reading.tag != _UNKNOWN_TAG for record in records for reading in decode_token(record).readings)


@lru_cache(_CACHE_SIZE)
def _segment_word(word: str, with_period: bool) -> tuple[str, ...]:
    """Return the records of the segments of `word`. Morfeusz recognizes an abbreviation only `with_period`."""
    forms: dict[Edge, str] = {}
    readings: dict[Edge, list[Reading]] = {}
    with _morfeusz_lock:
        graph = _load_morfeusz().analyse(word + "." * with_period)
    for start, stop, (orth, lemma, tag, _, _) in graph:
        forms[start, stop] = orth
        readings.setdefault((start, stop), []).append(Reading(strip_homonym_suffix(lemma, orth), tag, False))
    path: list[Edge] | None = list(forms)
    if len(forms) > 1:
        prefer_clitic = not _USUALLY_NOUN.fullmatch(word)
        path = find_cheapest_path({edge: _compute_cost(readings[edge], prefer_clitic) for edge in readings})
    if with_period and not (path and forms[path.pop()] == "."):
        return _segment_word(word, False)
    if not path:
        return (_encode_unknown_word(word),)
    return tuple(encode_word(forms[edge], dict.fromkeys(readings[edge])) for edge in path)


def _compute_cost(readings: list[Reading], prefer_clitic: bool) -> float:
    """Favor fewer segments (`coś`, `żeby`), except after a clitic's host: `miał|em` and `do|ń` are rarely nouns."""
    is_host = any(tag.startswith(("praet:sg:m", "winien")) or tag.endswith(":praep") for _, tag, _ in readings)
    return -0.5 if is_host and prefer_clitic else 1


@cache
def _load_morfeusz() -> Any:
    if not is_available():
        raise ValdslError("plain text needs Morfeusz 2, which is not installed; it has no wheel for Linux on Arm")
    import morfeusz2

    return morfeusz2.Morfeusz(generate=False)
