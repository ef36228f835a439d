"""Read sentences from the corpus store, for locations that have no stored example."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa

from valdsl.corpus.shard import Shard, deserialize_arrays
from valdsl.corpus.store.cache import Cache, CorruptEntryError
from valdsl.extraction.excerpts import PHRASE_TYPE, find_sentences, mark_phrases
from valdsl.queries.base import Row
from valdsl.util.arrays import Array

_THREAD_COUNT = 2


def is_corpus_stored(fingerprint: str) -> bool:
    cache = Cache.from_environment()
    shards = _list_shards(cache, [fingerprint])
    return bool(shards) and all(cache.get_stamp(shard["name"]) for shard in shards)


def fill_texts(rows: list[Row], fingerprints: Collection[str]) -> None:
    """Set `text` and `spans` of `rows` from a stored corpus with one of `fingerprints`. Nothing is imported.

    A row has a verb's location, and may have `phrases`: the `label`, `first` and `last` token of each dependent.
    """
    documents = np.array([row["document_index"] for row in rows], np.int64)
    sentence_numbers = np.array([row["sentence"] for row in rows], np.int64)
    cache = Cache.from_environment()

    def search_shard(description: dict[str, Any]) -> None:
        start, stop = description["documents"]
        if not ((start <= documents) & (documents < stop)).any():
            return
        try:
            shard = deserialize_arrays(Shard, cache.read(description["name"]))
        except CorruptEntryError:
            return
        indices, sentences = find_sentences(shard, documents - start, sentence_numbers)
        if len(indices):
            _fill_from_shard([rows[index] for index in indices], shard, sentences)

    with ThreadPoolExecutor(_THREAD_COUNT) as executor:  # a shard's checksum is computed without the GIL
        list(executor.map(search_shard, _list_shards(cache, fingerprints)))


def _fill_from_shard(rows: list[Row], shard: Shard, sentences: Array) -> None:
    phrase_lists = [[{"first": row["token"], "last": row["token"]}, *(row.get("phrases") or [])] for row in rows]
    unlabelled = [[(None, phrase["first"], phrase["last"]) for phrase in phrases] for phrases in phrase_lists]
    texts, span_lists = mark_phrases(shard, sentences, pa.array(unlabelled, pa.list_(PHRASE_TYPE)))
    for row, text, spans, phrases in zip(rows, texts.to_pylist(), span_lists.to_pylist(), phrase_lists, strict=True):
        row["text"] = text
        row["spans"] = [span | {"label": phrase.get("label")} for span, phrase in zip(spans, phrases, strict=True)]


def _list_shards(cache: Cache, fingerprints: Collection[str]) -> list[dict[str, Any]]:
    manifests = filter(None, map(cache.read_json, cache.list_entries("corpus")))
    return next((manifest["shards"] for manifest in manifests if manifest["fingerprint"] in fingerprints), [])
