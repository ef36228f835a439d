"""Find documents that hold the same text in different formats, as ParlaMint's do.

Two documents are duplicates if their encodings (format, file suffix, type of enclosing archive) differ, and either

- they have the same stem and the same words, or, in different formats, nearly the same word bigrams; or
- they have different formats and the same words, and are too long for that to be a coincidence.

Copies in one encoding are all read: a corpus may repeat a text.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from valdsl.corpus.blocks import SEPARATOR, Block
from valdsl.corpus.shard import deserialize_arrays
from valdsl.corpus.store.cache import Cache
from valdsl.corpus.store.files import CorpusFile
from valdsl.corpus.store.records import DocumentRecord
from valdsl.util.arrays import dictionary_encode

_SKETCH_SIZE = 128  # the smallest bigram hashes of a document: a bottom-k MinHash sketch
_INDEXED_HASH_COUNT = 8  # near duplicates share one of their smallest hashes
_MIN_LENGTH_RATIO = 0.85
_MIN_SIMILARITY = 0.85  # formats differ in a few tokens, such as `du` and `de le`
_MIN_TEXT_SIMILARITY = 0.5  # the analyzer splits plain text into words and sentences in its own way
_MIN_LETTER_COUNT = 500  # for duplicates with different stems
_SUFFIX = re.compile(r"\.[^\W\d_][^\W_]{0,7}(?:\.[^\W\d_][^\W_]{0,7}){0,2}$")  # `.ana.xml.gz`, but not a date's `.24`
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class _Signature:
    """A summary of a document's text that segments can be added to in any order."""

    letter_count: int = 0  # in UTF-8 bytes
    checksum: int = 0  # the sum of all bigram hashes
    has_trees: bool = False
    sketch: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))


class _Encoding(NamedTuple):
    format_name: str
    suffix: str
    archive_suffix: str | None


def find_duplicates(
    cache: Cache, documents: Sequence[tuple[CorpusFile, DocumentRecord]], prefer_vertical: bool
) -> dict[int, int]:
    """Map the index of each duplicate in `documents` to the index of the document that is read instead."""
    stems, encodings = {}, {}
    for index, (file, record) in enumerate(documents):
        if record.segments and not record.output_type:
            stems[index], suffix = _split_name(file.name + record.member)
            archive_suffix = _split_name(file.name)[1] if record.member else None
            encodings[index] = _Encoding(record.format_name, suffix, archive_suffix)
    candidates = _select_candidates(stems, encodings)
    signatures = _compute_signatures(cache, {index: documents[index][1] for index in candidates})

    def get_rank(index: int) -> tuple[bool, ...]:
        record = documents[index][1]
        return (
            record.deferred_error is not None,
            not (prefer_vertical and record.format_name == "vertical"),
            not signatures[index].has_trees,
            record.is_plain_text,
            record.format_name != "conll",
        )

    def is_duplicate(index: int, other: int) -> bool:
        first, second = signatures[index], signatures[other]
        same_stem = stems[index] == stems[other]
        same_words = first.checksum == second.checksum
        if encodings[index].format_name == encodings[other].format_name:
            return same_stem and same_words
        if same_stem:
            has_plain_text = documents[index][1].is_plain_text or documents[other][1].is_plain_text
            return _are_similar(first, second, _MIN_TEXT_SIMILARITY if has_plain_text else _MIN_SIMILARITY)
        return same_words and first.letter_count >= _MIN_LETTER_COUNT

    duplicates = {}
    originals: defaultdict[object, defaultdict[_Encoding, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index in sorted(candidates, key=get_rank):
        signature = signatures[index]
        smallest_hashes = signature.sketch[:_INDEXED_HASH_COUNT].tolist()
        keys = [signature.checksum, *((stems[index], value) for value in smallest_hashes)]
        others = (
            other
            for key in keys
            for encoding, indices in originals[key].items()
            if encoding != encodings[index]
            for other in indices
        )
        original = next((other for other in others if is_duplicate(index, other)), None)
        if original is None:
            for key in keys:
                originals[key][encodings[index]].append(index)
        else:
            duplicates[index] = original
    return duplicates


def _split_name(path: str) -> tuple[str, str]:
    """Return the stem and the suffix of the last component of `path`, in lower case."""
    name = path.rpartition("/")[2].lower()
    start = match.start() if (match := _SUFFIX.search(name)) else len(name)
    return name[:start], name[start:]


def _select_candidates(stems: dict[int, str], encodings: dict[int, _Encoding]) -> list[int]:
    """Return the indices worth comparing, which in a corpus with one encoding are none."""
    if len(distinct_encodings := set(encodings.values())) == 1:
        return []
    if len({encoding.format_name for encoding in distinct_encodings}) > 1:
        return list(stems)
    stem_encodings = defaultdict(set)
    for index, stem in stems.items():
        stem_encodings[stem].add(encodings[index])
    return [index for index, stem in stems.items() if len(stem_encodings[stem]) > 1]


def _are_similar(first: _Signature, second: _Signature, min_similarity: float) -> bool:
    """Whether the lengths nearly agree, and the estimated Jaccard index of the bigrams reaches `min_similarity`."""
    sample = np.union1d(first.sketch, second.sketch)[:_SKETCH_SIZE]
    if not len(sample):
        return False
    shared = np.isin(sample, first.sketch) & np.isin(sample, second.sketch)
    shorter, longer = sorted((first.letter_count, second.letter_count))
    return shorter / longer >= _MIN_LENGTH_RATIO and float(shared.mean()) >= min_similarity


def _compute_signatures(cache: Cache, records: dict[int, DocumentRecord]) -> dict[int, _Signature]:
    """Read each chunk once, holding one in memory at a time."""
    signatures = {index: _Signature() for index in records}
    segments = sorted((segment, index) for index, record in records.items() for segment in record.segments)
    for chunk_name, group in groupby(segments, lambda item: item[0].chunk):
        chunk_tokens = deserialize_arrays(Block, cache.read(chunk_name))
        forms, record_forms = dictionary_encode(
            pc.list_element(pc.split_pattern(chunk_tokens.records, SEPARATOR, max_splits=1), 0)
        )
        words = pc.replace_substring_regex(pc.utf8_lower(forms), r"[^\pL\pN]", "").cast(pa.binary()).to_pylist()
        hashes = np.array([xxh3_64_intdigest(word) for word in words], np.uint64)
        lengths = np.array([len(word) for word in words], np.int64)
        for segment, index in group:
            block = chunk_tokens[segment.token_slice]
            form_indices = record_forms[block.words]
            is_word = lengths[form_indices] > 0
            word_hashes = hashes[form_indices][is_word]
            # Bigrams stay within a sentence, so that segment boundaries do not affect them.
            starts_sentence = np.diff(np.cumsum(block.starts_sentence)[is_word], prepend=-1) > 0
            previous_hashes = np.where(starts_sentence, np.uint64(0), np.roll(word_hashes, 1))
            signature = signatures[index]
            signature.letter_count += int(lengths[form_indices].sum())
            signature.has_trees |= bool((block.heads >= 0).any())
            bigram_hashes = previous_hashes * _MULTIPLIER + word_hashes
            signature.checksum += int(bigram_hashes.sum())
            signature.checksum %= 1 << 64
            signature.sketch = np.union1d(signature.sketch, bigram_hashes)[:_SKETCH_SIZE].copy()
    return signatures
