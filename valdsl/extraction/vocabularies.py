"""Corpus-wide ids for the shards' verbs, frames, labels and words."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.util.arrays import Array, IdAssigner, hash_strings, mix_bits

VOCABULARIES = ("verbs", "frames", "labels", "words")  # a shard has tables of a `text` and its `hash`, by local id

_COLUMN_VOCABULARIES = {"document": "documents", "verb": "verbs", "frame": "frames", "label": "labels"} | dict.fromkeys(
    ("subject", "subject_head", "aspect", "head", "form", "note"), "words"
)

IdMaps = dict[str, Array]  # for each vocabulary and for `documents`, the corpus-wide id of each of a shard's ids


class Vocabulary:
    """Assigns ids to texts, which are compared by their 64-bit hashes."""

    def __init__(self, stored_texts: pa.StringArray | None = None) -> None:
        """`stored_texts` has the texts that already have ids, and null for an unused id."""
        stored_texts = pa.array([], pa.string()) if stored_texts is None else stored_texts
        self._id_assigner, self._texts = IdAssigner(), [stored_texts]
        placeholders = mix_bits(~np.arange(len(stored_texts), dtype=np.uint64))
        self._id_assigner.assign_ids(np.where(stored_texts.is_valid(), hash_strings(stored_texts), placeholders))
        self._is_used = np.zeros(len(stored_texts) + 1, bool)  # the last is for all new ids

    def assign_ids(self, texts: pa.Table) -> Array:
        ids, new_rows = self._id_assigner.assign_ids(texts["hash"].to_numpy())
        self._texts += texts["text"].take(new_rows).chunks
        self._is_used.put(ids, True, mode="clip")
        return ids

    def get_texts(self) -> pa.ChunkedArray:
        """Return the text of each id, or null if `assign_ids` has not returned it."""
        return pa.chunked_array([pc.if_else(self._is_used[:-1], self._texts[0], None), *self._texts[1:]], pa.string())


def translate_ids(table: pa.Table, id_maps: Mapping[str, Array]) -> pa.Table:
    """Replace the shard's ids in `table` with the corpus's."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name in columns.keys() & _COLUMN_VOCABULARIES.keys():
        columns[name] = pa.array(id_maps[_COLUMN_VOCABULARIES[name]]).take(columns[name])
    return pa.table(columns)
