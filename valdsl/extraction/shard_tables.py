"""One shard's observations as Arrow tables. Their ids and document indices are local, so they can be cached."""

import ast
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from valdsl.corpus.shard import Shard
from valdsl.dsl.grammar import Grammar
from valdsl.extraction.batches import ARGUMENT_SCHEMA, COUNT_SCHEMA, CUE_SCHEMA, RANGE_SCHEMA
from valdsl.extraction.coverage import Coverage
from valdsl.extraction.cues import ShardCues
from valdsl.extraction.example_scores import score_cues
from valdsl.extraction.examples import FILLERS_PER_CANDIDATE, find_best_candidates
from valdsl.extraction.excerpts import PHRASE_TYPE, get_token_locations
from valdsl.extraction.phrases import extend_over_dependents, extend_to_subtrees
from valdsl.extraction.vocabularies import VOCABULARIES
from valdsl.matcher.vm.tables import NONE
from valdsl.util.arrays import (
    Array,
    compact_ids,
    compute_offsets,
    dictionary_encode,
    expand_runs,
    factorize_keys,
    hash_strings,
    mix_bits,
)


class ShardTables(NamedTuple):
    """`tables` has the `VOCABULARIES`, the `cues`, `arguments`, `counts` and `ranges` of a batch, and for examples
    the verb-frame `pairs`, their `candidates`, the candidates' `phrases`, and the hashes of all `fillers`."""

    tables: dict[str, pa.Table]
    totals: str  # a Python literal, which few readers need

    def parse_totals(self) -> tuple[list[int], list[int], Coverage]:
        """Return the hits of each rule and then of each cue line, the count of each skip reason, and the coverage."""
        hits, skipped, coverage = ast.literal_eval(self.totals)
        return hits, skipped, Coverage(**coverage)


def build_shard_tables(
    grammar: Grammar, shard: Shard, shard_cues: ShardCues, document_ranks: Array, sentence_scores: pa.Table
) -> ShardTables:
    tables = (
        _TableBuilder(grammar, shard, shard_cues).build_tables(document_ranks, sentence_scores)
        if len(shard_cues.cues)
        else {}
    )
    hits = [*shard_cues.rule_hits.tolist(), *shard_cues.line_hits.tolist()]
    coverage = {
        field: dict(value) if isinstance(value, dict) else value for field, value in vars(shard_cues.coverage).items()
    }
    return ShardTables(tables, repr((hits, shard_cues.skipped.tolist(), coverage)))


def count_cues(cues: pa.Table) -> pa.Table:
    """Return `cues` summed as `COUNT_SCHEMA`."""
    verbs, frames, negated = (cues[name].to_numpy().astype(np.int64) for name in ("verb", "frame", "negated"))
    subjects, aspects = (cues[name].fill_null(-1).to_numpy() + 1 for name in ("subject", "aspect"))
    keys = 2 * verbs + negated
    for column in (frames, subjects, aspects):
        keys = keys * (int(column.max(initial=0)) + 1) + column
    groups, representatives = factorize_keys(keys)
    weights = cues["weight"].to_numpy()
    sure_counts = np.bincount(groups[weights == 1], minlength=len(representatives))
    key_columns = cues.select(COUNT_SCHEMA.names[:-2]).take(representatives).columns
    return pa.table([*key_columns, np.bincount(groups, weights), sure_counts], schema=COUNT_SCHEMA)


class _TableBuilder:
    def __init__(self, grammar: Grammar, shard: Shard, shard_cues: ShardCues) -> None:
        self._grammar, self._shard, self._shard_cues = grammar, shard, shard_cues
        self._cues = _split_fields(shard_cues.cues)
        if grammar.trees:
            extend_to_subtrees(shard, self._cues["token"][shard_cues.arguments["cue"]], shard_cues.arguments)
        else:
            extend_over_dependents(shard, shard_cues.cues, shard_cues.arguments)
        self._arguments = _split_fields(shard_cues.arguments)
        sentence_lengths = np.diff(shard.sentence_starts)
        self._sentences = np.repeat(np.arange(len(sentence_lengths), dtype=np.int32), sentence_lengths).take(
            self._cues["token"]
        )
        self._locations = get_token_locations(shard, self._cues["token"], self._sentences)
        self._token_offsets = self._locations[2] - self._cues["token"]  # from a shard index to a sentence number
        self._verb_texts, self._verbs = compact_ids(shard_cues.texts, self._cues["lemma"])
        self._label_texts, self._labels = compact_ids(shard_cues.texts, self._arguments["label"])

    def build_tables(self, document_ranks: Array, sentence_scores: pa.Table) -> dict[str, pa.Table]:
        words, features, argument_words = self._encode_words()
        texts = (self._verb_texts, self._shard_cues.frames, self._label_texts, words)
        tables = {
            name: pa.table({"text": strings, "hash": hash_strings(strings)})
            for name, strings in zip(VOCABULARIES, texts, strict=True)
        }
        tables["cues"] = self._build_cue_table(features)
        tables["counts"] = count_cues(tables["cues"])
        tables["arguments"] = self._build_argument_table(*argument_words)
        tables["ranges"] = _list_sentence_ranges(self._shard)
        fillers = self._hash_fillers(tables["verbs"]["hash"].to_numpy(), tables["labels"]["hash"].to_numpy())
        tables["fillers"] = pa.table({"hash": fillers.compress(fillers != 0)})
        scores = score_cues(self._shard, self._shard_cues, self._sentences, sentence_scores)
        return tables | self._build_candidate_tables(tables["cues"], fillers, scores, document_ranks)

    def _encode_words(self) -> tuple[pa.StringArray, list[Array], list[Array]]:
        """Return the words, the ids (or NONE) of the cues' features, and those of the heads, forms and notes."""
        shard, cues, bases = self._shard, self._cues, self._shard_cues.bases
        recorded = slice(None if self._grammar.records_arguments else 0)
        features = pa.array([line.feature[1] if line.feature else "" for line in self._grammar.cue.lines], pa.string())
        # The index NONE selects the last text, which stands for no note.
        note_texts, notes = compact_ids(
            pa.concat_arrays([self._shard_cues.texts, pa.array([""])]), self._arguments["note"][recorded]
        )
        offset = len(features) + len(note_texts)
        has_subject = cues["subject_base"] != NONE
        parts = [
            np.arange(len(features)),
            np.arange(len(features), offset),
            offset + cues["subject_base"][has_subject],
            offset + self._arguments["base"][recorded],
            offset + len(bases) + shard.word_forms.take(shard.words.take(self._arguments["token"][recorded])),
        ]
        texts, ids = compact_ids(pa.concat_arrays([features, note_texts, bases, shard.forms]), np.concatenate(parts))
        words, distinct_ids = dictionary_encode(texts)  # a form may equal a base
        subject_heads = np.full(len(has_subject), NONE, np.int32)
        line_ids, note_ids, subject_heads[has_subject], heads, forms = np.split(
            distinct_ids.take(ids), np.cumsum(list(map(len, parts[:-1])))
        )
        line_ids = np.append(line_ids, np.int32(NONE))  # the last is for the line index NONE
        notes = np.where(self._arguments["note"][recorded] == NONE, np.int32(NONE), note_ids.take(notes))
        feature_ids = [line_ids[cues["subject_line"]], subject_heads, line_ids[cues["aspect_line"]]]
        return words, feature_ids, [heads, forms, notes]

    def _build_cue_table(self, features: list[Array]) -> pa.Table:
        shares = self._shard_cues.share_cues
        columns = [column.take(shares) for column in (*self._locations, self._verbs, self._cues["negated"] != 0)]
        columns += [self._shard_cues.share_frames, 1 / self._cues["shares"].take(shares)]
        return pa.table([*columns, *(_mask_none(ids.take(shares)) for ids in features)], schema=CUE_SCHEMA)

    def _build_argument_table(self, heads: Array, forms: Array, notes: Array) -> pa.Table:
        if not self._grammar.records_arguments:
            return ARGUMENT_SCHEMA.empty_table()
        rows, cue_indices = self._arguments, self._arguments["cue"].astype(np.intp)
        document, sentence, token = (column.take(cue_indices) for column in self._locations)
        offsets = self._token_offsets.take(cue_indices)
        columns = {
            "document": document,
            "sentence": sentence,
            "token": token,
            "dependent": rows["token"] + offsets,
            "label": self._labels,
            "head": heads,
            "note": _mask_none(notes),
            "counted": self._shard_cues.counted,
            "gold": pa.array(rows["gold"] == 1, mask=rows["gold"] == NONE),
            "verb": self._verbs.take(cue_indices),
            "negated": (self._cues["negated"] != 0).take(cue_indices),
            "weight": np.reciprocal(rows["choices"], dtype=np.float32),
            "form": forms,
            "first_token": rows["first"] + offsets,
            "last_token": rows["last"] + offsets,
        }
        return pa.table(columns, schema=ARGUMENT_SCHEMA)

    def _hash_fillers(self, verb_hashes: Array, label_hashes: Array) -> Array:
        """Return for each argument a hash of its head, above one of its verb, label and head; 0 if it has no head."""
        cue_indices = self._arguments["cue"]
        heads = hash_strings(self._shard_cues.bases).take(self._arguments["base"])
        joint = mix_bits(heads + 3 * verb_hashes[self._verbs].take(cue_indices) + 5 * label_hashes.take(self._labels))
        has_head = self._arguments["token"] != self._cues["token"].take(cue_indices)
        return (heads << 32 | joint >> 32) * has_head  # type: ignore[no-any-return]

    def _build_candidate_tables(
        self, cue_table: pa.Table, fillers: Array, cue_scores: Array, document_ranks: Array
    ) -> dict[str, Any]:
        shard_cues, arguments = self._shard_cues, self._arguments
        share_cues = shard_cues.share_cues
        scores = cue_scores.take(share_cues)
        verbs = (2 * self._verbs.astype(np.int64) + self._cues["negated"]).take(share_cues)
        pairs = verbs * len(shard_cues.frames) + shard_cues.share_frames
        pairs = pairs if pairs.max() < 2**31 else factorize_keys(pairs)[0]
        shares = find_best_candidates(pairs, scores, document_ranks[self._locations[0]].take(share_cues))
        cue_indices = share_cues.take(shares)

        # A candidate's dependents are the arguments that have a head and belong to its share of the cue.
        argument_starts = compute_offsets(np.bincount(arguments["cue"], minlength=len(self._verbs)))
        owners, offsets = expand_runs(np.diff(argument_starts).take(cue_indices))
        rows = argument_starts.take(cue_indices).take(owners) + offsets
        is_marked = fillers.take(rows) != 0
        shared = np.flatnonzero(arguments["choices"].take(rows) > 1)
        share_numbers = (shares - compute_offsets(self._cues["shares"]).take(cue_indices))[owners[shared]]
        stride, choices, choice = (arguments[name][rows[shared]] for name in ("stride", "choices", "choice"))
        is_marked[shared] &= share_numbers // stride % choices == choice
        owners, rows = owners.compress(is_marked), rows.compress(is_marked)
        sizes = np.bincount(owners, minlength=len(shares)).astype(np.int32)

        is_new_pair = np.diff(pairs.take(shares), prepend=-1) != 0
        columns = {"pair": np.cumsum(is_new_pair, dtype=np.int32) - 1, "document": self._locations[0].take(cue_indices)}
        columns |= {"score": scores.take(shares), "sentence_index": self._sentences.take(cue_indices)}
        columns |= {"token": self._locations[2].take(cue_indices), "phrase_count": sizes}
        phrase_fillers, starts = np.append(fillers.take(rows), np.uint64(0)), compute_offsets(sizes)[:-1]
        for slot in range(FILLERS_PER_CANDIDATE):
            columns[f"filler{slot}"] = phrase_fillers.take(starts + slot, mode="clip") * (sizes > slot)
        token_offsets = self._token_offsets.take(cue_indices).take(owners)
        bounds = [arguments[name].take(rows) + token_offsets for name in ("first", "last")]
        return {
            "pairs": cue_table.select(["verb", "negated", "frame"]).take(shares.compress(is_new_pair)),
            "candidates": pa.table(columns),
            "phrases": pa.table([self._labels.take(rows), *bounds], schema=pa.schema(list(PHRASE_TYPE))),
        }


def _list_sentence_ranges(shard: Shard) -> pa.Table:
    documents, first_sentences, sentence_counts = np.unique(
        shard.sentence_documents, return_index=True, return_counts=True
    )
    bounds = shard.sentence_numbers[[first_sentences, first_sentences + sentence_counts - 1]]
    return pa.table([documents, *bounds], RANGE_SCHEMA.names[1:])


def _split_fields(rows: Array) -> dict[str, Array]:
    """Return the columns of a VM table as contiguous arrays, which are several times faster to read."""
    names = rows.dtype.names or ()
    return dict(zip(names, np.ascontiguousarray(rows.view(np.int32).reshape(-1, len(names)).T), strict=True))


def _mask_none(ids: Array) -> pa.Array:
    validity = pa.py_buffer(np.packbits(ids != NONE, bitorder="little"))
    return pa.Array.from_buffers(pa.int32(), len(ids), [validity, pa.py_buffer(ids)])
