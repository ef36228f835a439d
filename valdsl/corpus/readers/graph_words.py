"""Vectorized parsing of the words of a Morfeusz graph, from the lines of their edges."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.analyzers.morfeusz import is_abbreviation_tag, is_clitic_tag, strip_homonym_suffix
from valdsl.corpus.blocks import CHOSEN, SEPARATOR
from valdsl.corpus.readers.table import Table, normalize_records
from valdsl.util.arrays import Array, BoolArray, IndexArray, compact_indices, dictionary_encode, expand_runs, join_runs

ORTH_COLUMN, BASE_COLUMN, TAG_COLUMN = 2, 3, 4
_PROBABILITY = re.compile(r"\t([01](?:[.,][0-9]+)?(?:[eE]-[0-9]+)?)(?![^\t\n])")
_CLOSING_PUNCTUATION = list(".,;:!?)]…”")


class Words(NamedTuple):
    """One entry for each word."""

    orths: pa.StringArray
    records: pa.StringArray
    costs: Array
    no_space_before: BoolArray
    ends_sentence: BoolArray
    is_abbreviation: BoolArray


def parse_words(table: Table, lines: IndexArray, line_counts: IndexArray) -> Words:
    """Parse words, each of which has the next `line_counts` of `lines`. A line may occur twice."""
    line_words, _ = expand_runs(line_counts)
    first_lines = np.cumsum(line_counts) - line_counts
    distinct_lines, order = compact_indices(lines, len(table.starts))
    # A tail is a tag with the probability and the marks. Few are distinct.
    tails, tail_indices = dictionary_encode(table.get_line_tails(distinct_lines, TAG_COLUMN))
    tail_indices = tail_indices[order]
    tag_list, probability_list, flag_list = zip(*map(_parse_tail, tails.to_pylist()), strict=True)
    probabilities, flags = np.array(probability_list)[tail_indices], np.array(flag_list).take(tail_indices, axis=0)
    has_disamb, ends_sentence, no_space_before, is_abbreviation = np.logical_or.reduceat(flags, first_lines).T
    # An edge marked `disamb` costs 0. Others cost 1 - probability, plus 0.01 so that ties favor fewer words.
    costs = np.where(has_disamb, 0, 1.01 - np.minimum(1, np.bincount(line_words, probabilities)))
    # The readings marked `disamb` are chosen, or else the most probable.
    is_best = (probabilities == np.maximum.reduceat(probabilities, first_lines)[line_words]) & (probabilities > 0)
    is_chosen = np.where(has_disamb[line_words], flags[:, 0], is_best)
    tags, tag_indices = dictionary_encode(pa.array(tag_list))
    bases, base_indices = _encode_bases(table, distinct_lines)
    readings = _join_readings(line_words, bases, base_indices[order], tags, tag_indices[tail_indices], is_chosen)
    orth_lines, orth_indices = compact_indices(lines[first_lines], len(table.starts))
    orths = table.get_fields(orth_lines, ORTH_COLUMN).take(orth_indices)
    records = normalize_records(pc.binary_join_element_wise(orths, "", readings, SEPARATOR))
    no_space_before |= np.asarray(pc.is_in(orths, pa.array(_CLOSING_PUNCTUATION)))
    return Words(orths, records, costs, no_space_before, ends_sentence, is_abbreviation)


@lru_cache(maxsize=1 << 15)
def _parse_tail(tail: str) -> tuple[str, float, tuple[bool, ...]]:
    """Return the tag, the probability, and the flags: `disamb`, `eos`, no space before, abbreviation."""
    tag = tail[:-1].partition("\t")[0]
    probability = float(match[1].replace(",", ".")) if (match := _PROBABILITY.search(tail)) else 0.0
    no_space_before = "\tnps" in tail or is_clitic_tag(tag)
    return tag, probability, ("\tdisamb" in tail, "\teos" in tail, no_space_before, is_abbreviation_tag(tag))


def _encode_bases(table: Table, lines: IndexArray) -> tuple[pa.StringArray, IndexArray]:
    """Return the distinct bases of `lines` without homonym suffixes, and the index of each line's among them."""
    bases, indices = dictionary_encode(table.get_fields(lines, BASE_COLUMN))
    rows = np.flatnonzero(np.asarray(pc.match_substring(bases, ":"))[indices])
    orths = table.get_fields(lines[rows], ORTH_COLUMN)
    stripped = pa.array(
        map(strip_homonym_suffix, bases.take(indices[rows]).to_pylist(), orths.to_pylist()), pa.string()
    )
    indices = indices.copy()
    indices[rows] = len(bases) + np.arange(len(rows))
    bases, merged_indices = dictionary_encode(pa.concat_arrays([bases, stripped]))
    return bases, merged_indices[indices]


def _join_readings(
    line_words: IndexArray,
    bases: pa.StringArray,
    base_indices: IndexArray,
    tags: pa.StringArray,
    tag_indices: IndexArray,
    is_chosen: BoolArray,
) -> pa.StringArray:
    """Return the distinct readings of each word, as the end of its record."""
    keys = (line_words.astype(np.int64) * len(bases) + base_indices) * len(tags) + tag_indices
    order = np.argsort(keys, kind="stable")  # faster than hashing, since the keys are nearly sorted
    run_starts = np.flatnonzero(np.diff(keys.take(order), prepend=-1))
    marks = np.full(len(keys), -1, np.int8)  # for the first line of each reading, whether any of its lines is chosen
    marks[order.take(run_starts)] = np.logical_or.reduceat(is_chosen.take(order), run_starts)
    lines = np.flatnonzero(marks >= 0)
    # A reading is two of these parts, and copying them by index is faster than joining columns.
    parts = [pc.binary_join_element_wise("", tags, mark, SEPARATOR) for mark in ("", CHOSEN)]
    parts.append(pc.binary_join_element_wise("", bases, SEPARATOR))
    part_indices = np.empty((len(lines), 2), np.int32)
    part_indices[:, 0] = 2 * len(tags) + base_indices.take(lines)
    part_indices[:, 1] = tag_indices.take(lines) + marks.take(lines) * np.int32(len(tags))
    word_starts = np.flatnonzero(np.diff(line_words.take(lines), prepend=-1, append=-1))
    return join_runs(pa.concat_arrays(parts).take(part_indices.ravel()), 2 * word_starts)
