"""Morfeusz graphs as Concraft and PolEval write them: one reading per line, on an edge between numbered nodes."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.analyzers.morfeusz import Edge, find_cheapest_path
from valdsl.corpus.blocks import Block, create_empty_heads
from valdsl.corpus.readers.base import Preview, Reader, read_chunks
from valdsl.corpus.readers.graph_words import ORTH_COLUMN, TAG_COLUMN, Words, parse_words
from valdsl.corpus.readers.table import Table
from valdsl.util.archives import Document
from valdsl.util.arrays import (
    Array,
    BoolArray,
    IndexArray,
    Int32Array,
    compute_offsets,
    dictionary_encode,
    expand_runs,
    factorize_keys,
    join_runs,
)

MAX_SUBGRAPH_LINES = 100_000
_LINE = re.compile(r"([0-9]{1,9})\t([0-9]{1,9})\t[^\t]+\t[^\t]*\t[^\t]")
_FINAL_PUNCTUATION = list(".!?…")
_INVALID_LINE_MESSAGE = "a graph line must have two increasing node numbers, a form, a lemma and a tag"

Subgraph = dict[Edge, list[int]]  # several edge indices if the lines of an edge are not contiguous


def detect_reader(preview: Preview) -> Reader | None:
    return READER if preview.matches_most_lines(_LINE.match) and preview.matches_most_lines(_is_graph_line) else None


def _is_graph_line(line: str) -> bool:
    return bool((match := _LINE.match(line)) and 0 < int(match[2]) - int(match[1]) < 10)


def _read_blocks(document: Document) -> Iterator[Block]:
    has_eos_marks = b"\teos" in document.head  # otherwise a capital after final punctuation starts a sentence
    ends_sentence, is_abbreviation, is_first = False, False, True  # of the previous token
    for words, indices, starts_graph in _read_paths(document):
        initials, initial_indices = dictionary_encode(pc.utf8_slice_codeunits(words.orths, 0, 1))
        is_capital = np.array([initial.isupper() for initial in initials.to_pylist()])[initial_indices[indices]]
        is_period = np.asarray(pc.equal(words.orths, "."))[indices]
        is_final = np.asarray(pc.is_in(words.orths, pa.array(_FINAL_PUNCTUATION)))[indices]
        is_end, is_short = words.ends_sentence[indices], words.is_abbreviation[indices]
        if not has_eos_marks:
            is_end = is_final & ~(is_period & np.append(is_abbreviation, is_short[:-1]))
        starts_sentence = starts_graph | np.append(ends_sentence, is_end[:-1]) & (is_capital | has_eos_marks)
        starts_sentence[0] |= is_first
        ends_sentence, is_abbreviation, is_first = is_end[-1], is_short[-1], False
        heads = create_empty_heads(len(indices))
        yield Block(words.records, indices, words.no_space_before[indices], starts_sentence, heads)


def _read_paths(document: Document) -> Iterator[tuple[Words, Int32Array, BoolArray]]:
    """Yield for each chunk its distinct words, and for each token on the path its word and whether it is at node 0."""
    pending, first_line = b"", 1  # the last subgraph of a chunk may continue in the next
    for chunk, _ in chain(read_chunks(document), [(b"", 0)]):
        if not (pending or chunk):
            return
        table = Table(pending + chunk, first_line)
        edges = _EdgeTable(table)
        subgraphs, edge_count, line_count = edges.list_subgraphs(is_complete=not chunk)
        if edge_count:
            words, word_indices = edges.parse_edges(subgraphs)
            path = edges.select_path(subgraphs, words.costs[word_indices[:edge_count]])
            yield words, word_indices[path], edges.starts[path] == 0
        pending = table.chunk[table.starts[line_count] :] if line_count < len(table.starts) else b""
        first_line += line_count


class _EdgeTable:
    """The edges of a chunk: runs of adjacent lines with the same nodes."""

    def __init__(self, table: Table) -> None:
        self._table = table
        lines = np.flatnonzero((table.starts < table.stops) & (table.first_bytes != ord("#")))
        table.reject_lines(lines, table.field_counts[lines] <= TAG_COLUMN, _INVALID_LINE_MESSAGE)
        has_empty_field = table.find_empty_fields(lines, ORTH_COLUMN) | table.find_empty_fields(lines, TAG_COLUMN)
        starts, stops = table.parse_numbers(lines, 0), table.parse_numbers(lines, 1)
        table.reject_lines(lines, (starts < 0) | (starts >= stops) | has_empty_field, _INVALID_LINE_MESSAGE)
        follows_gap = np.diff(lines, prepend=-2) > 1
        firsts = np.flatnonzero(follows_gap | (np.diff(starts, prepend=-1) != 0) | (np.diff(stops, prepend=-1) != 0))
        self.starts, self._stops, self._lines, self._follows_gap = (
            array[firsts] for array in (starts, stops, lines, follows_gap)
        )
        self._reading_lines, self._bounds = lines, np.append(firsts, len(lines))

    def list_subgraphs(self, is_complete: bool) -> tuple[dict[range, Subgraph], int, int]:
        """Return the subgraphs by their edge indices, and the numbers of edges and lines consumed.

        Unless `is_complete`, the last subgraph is not consumed.
        """
        starts, stops, edge_count = self.starts, self._stops, len(self.starts)
        # An edge that starts a subgraph is alone in it, unless the next one starts within its span.
        overlaps = np.append((starts[:-1] <= starts[1:]) & (starts[1:] < stops[:-1]), True)
        subgraphs: dict[range, Subgraph] = {}
        index = 0
        for first in np.flatnonzero(overlaps[:edge_count]).tolist():
            if first < index:
                continue
            subgraph, index = self._collect_subgraph(first)
            if index == edge_count and not is_complete:
                return subgraphs, first, int(self._lines[first])
            subgraphs[range(first, index)] = subgraph
        return subgraphs, edge_count, len(self._table.starts)

    def parse_edges(self, subgraphs: dict[range, Subgraph]) -> tuple[Words, Int32Array]:
        """Return the distinct words, and each edge's index among them. An edge gets the lines of its repetitions."""
        texts = join_runs(self._table.get_line_tails(self._reading_lines, ORTH_COLUMN), self._bounds)
        word_indices, edges = factorize_keys(dictionary_encode(texts)[1])
        repeated = [indices for subgraph in subgraphs.values() for indices in subgraph.values() if len(indices) > 1]
        word_indices = word_indices.copy()
        word_indices[[indices[0] for indices in repeated]] = len(edges) + np.arange(len(repeated))
        edge_counts = np.append(np.ones_like(edges), np.array(list(map(len, repeated)), np.int32))
        edges = np.concatenate([edges, *repeated])
        line_counts = np.diff(self._bounds)[edges]
        runs, offsets = expand_runs(line_counts)
        lines = self._reading_lines[self._bounds[edges][runs] + offsets]
        word_line_counts = np.add.reduceat(line_counts, compute_offsets(edge_counts)[:-1])
        return parse_words(self._table, lines, word_line_counts), word_indices

    def select_path(self, subgraphs: dict[range, Subgraph], costs: Array) -> IndexArray:
        """Return the edges on the cheapest path through those that have `costs`."""
        edge_indices: list[Sequence[int] | IndexArray] = []
        index = 0
        for span, subgraph in subgraphs.items():
            edges = find_cheapest_path({edge: costs.item(indices[0]) for edge, indices in subgraph.items()})
            if edges is None:
                raise self._table.create_error("no path leads through the graph", self._lines[span.start])
            edge_indices += (np.arange(index, span.start), [subgraph[edge][0] for edge in edges])
            index = span.stop
        return np.concatenate([*edge_indices, np.arange(index, len(costs))])

    def _collect_subgraph(self, first: int) -> tuple[Subgraph, int]:
        """Return the edges from `first` up to a node that lies on every path, and the index after them."""
        subgraph: Subgraph = {}
        first_node, last_node = self.starts.item(first), self._stops.item(first)
        for index in range(first, len(self.starts)):
            edge = start, stop = self.starts.item(index), self._stops.item(index)
            is_repeated = start == 0 and self._follows_gap[index] and edge in subgraph
            if not first_node <= start < last_node or (
                is_repeated and self._get_orth(subgraph[edge][0]) != self._get_orth(index)
            ):
                return subgraph, index
            subgraph.setdefault(edge, []).append(index)
            last_node = max(last_node, stop)
            if self._lines[index] - self._lines[first] >= MAX_SUBGRAPH_LINES:
                break
        if len(self._table.starts) - self._lines[first] > MAX_SUBGRAPH_LINES:
            cause = f"segmentation variants span more than {MAX_SUBGRAPH_LINES} lines"
            raise self._table.create_error(cause, self._lines[first])
        return subgraph, len(self.starts)

    def _get_orth(self, index: int) -> str:
        return self._table.get_line(self._lines[index]).split("\t")[ORTH_COLUMN]


READER = Reader("graph", _read_blocks)
