"""The Prague Dependency Treebank's PML: trees from the .a file, words from the .m, and spacing from the .w."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.blocks import CHOSEN, MAX_SENTENCE_TOKENS, SEPARATOR, Block, compute_sentence_indices
from valdsl.corpus.readers.base import BatchFormat, Reader
from valdsl.corpus.readers.table import normalize_records
from valdsl.corpus.readers.xml.element_index import ElementIndex, iterate_chunks
from valdsl.corpus.readers.xml.pml_batches import SENTINEL_TEXT, pack_layers, qualify_ids, unpack_layers
from valdsl.util.archives import Document
from valdsl.util.arrays import BoolArray, IndexArray, Int32Array, dictionary_encode, factorize_keys
from valdsl.util.errors import DataError

ROOT = "adata"
_FUNCTION_WORDS = ("AuxP", "AuxC", "Coord", "Apos")  # transparent to rules, which match their children
_SUFFIXES = ("", "_Pa", "_Co", "_Co_Pa", "_Ap", "_Ap_Pa")


class _Trees(NamedTuple):
    """The nodes in a chunk of an .a file, in word order."""

    word_ids: pa.StringArray
    relations: pa.DictionaryArray
    heads: Int32Array
    starts_sentence: BoolArray


def _read_blocks(document: Document) -> Iterator[Block]:
    """The XML is streamed. Only the values are held for a whole file, since its layers may differ in order."""
    words, chunks = _read_words(document), list(map(_parse_trees, _iterate_tree_chunks(document)))
    if words is None:
        raise DataError("its words are in a .m file of the same name, which is missing from its directory")
    word_ids = pa.concat_arrays([chunk.word_ids for chunk in chunks])
    if not len(word_ids):
        return
    indices = _find_word_indices(document, word_ids, words["id"].chunk(0))
    no_space_before, start = np.append(False, words["no_space_after"].to_numpy()[indices[:-1]]), 0
    word_types = words["type"].chunk(0)
    type_indices = word_types.indices.to_numpy()[indices]
    type_parts = pc.split_pattern(word_types.dictionary, SEPARATOR, max_splits=1).values  # the form, then the rest
    for _, relations, heads, starts_sentence in (chunk for chunk in chunks if len(chunk.heads)):
        span = slice(start, start := start + len(heads))
        record_indices, rows = factorize_keys(type_indices[span].astype(np.int64) << 32 | relations.indices.to_numpy())
        forms, readings = (type_parts.take(2 * type_indices[span][rows] + part) for part in (0, 1))
        records = pc.binary_join_element_wise(forms, relations.take(rows).dictionary_decode(), readings, SEPARATOR)
        yield Block(normalize_records(records), record_indices, no_space_before[span], starts_sentence, heads)


def _find_word_indices(document: Document, references: pa.StringArray, ids: pa.StringArray) -> IndexArray:
    """Return the index in `ids` of each node's word. Layers in the same order are unambiguous even if ids repeat."""
    if references.equals(ids):
        return np.arange(len(ids))
    codes = dictionary_encode(pa.concat_arrays([ids, references]))[1]
    id_codes, reference_codes = codes[: len(ids)], codes[len(ids) :]
    word_counts = np.bincount(id_codes, minlength=len(codes))[reference_codes]
    for index in np.flatnonzero(word_counts != 1)[:1]:
        quantity = "several words" if word_counts[index] else "no word"
        raise DataError(f"the .m file has {quantity} `{references[index]}`", line=_find_node_line(document, index))
    indices = np.empty(len(ids), np.intp)
    indices[id_codes] = np.arange(len(ids))
    return indices[reference_codes]


def _iterate_tree_chunks(document: Document) -> Iterator[ElementIndex]:
    with document.open() as stream:
        yield from iterate_chunks(stream, lambda layer: _list_items(layer, layer.find_elements("trees")))


def _parse_trees(layer: ElementIndex) -> _Trees:
    nodes, starts_sentence = _list_nodes(layer)
    parents = _find_parent_nodes(layer, nodes)
    heads = np.append(compute_sentence_indices(starts_sentence) + 1, 0)[parents].astype(np.int32)
    word_ids = qualify_ids(layer, nodes, _get_target_ids(layer, layer.find_children(nodes, "m.rf")))
    return _Trees(word_ids, _build_relations(layer, nodes, parents), heads, starts_sentence)


def _find_node_line(document: Document, index: int) -> int | None:
    for layer in _iterate_tree_chunks(document):
        if index < len(nodes := _list_nodes(layer)[0]):
            return layer.get_line(nodes[index])
        index -= len(nodes)
    return None


def _read_layer(document: Document, name: str, parse: Callable[[ElementIndex], pa.Table]) -> pa.Table | None:
    """Return the rows that `parse` makes of the layer `name`, whose items are elements of the same name."""
    if (sibling := document.get_sibling(name)) is None:
        return None
    try:
        with sibling.open() as stream:
            chunks = iterate_chunks(stream, lambda layer: layer.find_elements(name))
            return pa.concat_tables(map(parse, chunks)).combine_chunks()
    except DataError as error:
        location = f", line {error.line}" if error.line else ""
        raise DataError(f"in its .{name} file{location}: {error.cause}") from None


def _read_words(document: Document) -> pa.Table | None:
    no_space_words = _read_layer(document, "w", _parse_no_space_words)
    no_space_ids = no_space_words["id"] if no_space_words else pa.array([], pa.string())
    words = _read_layer(document, "m", partial(_parse_words, needs_sources=len(no_space_ids) > 0))
    return None if words is None else words.append_column("no_space_after", pc.is_in(words["source_id"], no_space_ids))


def _parse_no_space_words(layer: ElementIndex) -> pa.Table:
    flags = layer.find_elements("no_space_after")
    words = layer.parents[flags[_is_among(layer.get_texts(flags), "1")]]
    return pa.table({"id": qualify_ids(layer, words, layer.get_ids(words))})


def _parse_words(layer: ElementIndex, needs_sources: bool) -> pa.Table:
    """A word's `type` is its record without the relation, and its `source_id` that of its last token in the .w file."""
    words = layer.find_elements("m")
    fields = [layer.find_children(words, name) for name in ("form", "lemma", "tag")]
    groups, first_rows = layer.group_rows(fields)
    forms, lemmas, tags = (layer.get_texts(elements[first_rows]) for elements in fields)
    types = pc.binary_join_element_wise(forms, "", lemmas, tags, CHOSEN, SEPARATOR)
    source_ids = pa.repeat("", len(words))
    if needs_sources:
        sources = layer.find_children(words, "w.rf")
        last_items = layer.find_children(sources, "LM", last=True)
        source_ids = qualify_ids(layer, words, _get_target_ids(layer, np.where(last_items >= 0, last_items, sources)))
    ids = qualify_ids(layer, words, layer.get_ids(words))
    return pa.table({"id": ids, "type": pa.DictionaryArray.from_arrays(groups, types), "source_id": source_ids})


def _is_among(values: pa.StringArray, *expected: str) -> BoolArray:
    flags: BoolArray = pc.is_in(values, pa.array(expected)).to_numpy(zero_copy_only=False)
    return flags


def _has_flag(layer: ElementIndex, nodes: IndexArray, name: str) -> BoolArray:
    flags = layer.find_children(nodes, name)
    if (has_flag := flags >= 0).any():
        has_flag[has_flag] = _is_among(layer.get_texts(flags[has_flag]), "1")
    return has_flag


def _get_target_ids(layer: ElementIndex, references: IndexArray) -> pa.StringArray:
    parts = pc.split_pattern(layer.get_texts(references), "#")
    return parts.values.take(parts.offsets.to_numpy()[1:] - 1)


def _list_items(layer: ElementIndex, lists: IndexArray) -> IndexArray:
    """Return the items of PML `lists`, in document order. A list of one item may omit the `LM` wrapper."""
    wrappers = layer.find_elements("LM")
    items = wrappers[np.isin(layer.parents[wrappers], lists, kind="table")]
    has_children = layer.parents[np.minimum(lists + 1, len(layer) - 1)] == lists
    return np.sort(np.append(items, lists[has_children & (layer.find_children(lists, "LM") < 0)]))


def _list_nodes(layer: ElementIndex) -> tuple[IndexArray, BoolArray]:
    """Return the elements of the trees' nodes in word order, and whether each starts a sentence."""
    trees, nodes = (_list_items(layer, layer.find_elements(name)) for name in ("trees", "children"))
    nodes = nodes[nodes > trees[0]] if len(trees) else nodes[:0]
    tree_indices = np.searchsorted(trees, nodes) - 1
    orders, order_indices = dictionary_encode(layer.get_texts(layer.find_children(nodes, "ord")))
    is_number = pc.match_substring_regex(orders, r"^-?[0-9]{1,18}$").to_numpy(zero_copy_only=False)
    for node in nodes[~is_number[order_indices]][:1]:
        raise DataError("a node has no number in `ord`", line=layer.get_line(node))
    for index in np.flatnonzero(np.bincount(tree_indices) > MAX_SENTENCE_TOKENS)[:1]:
        raise DataError(f"a tree has more than {MAX_SENTENCE_TOKENS} tokens", line=layer.get_line(trees[index]))
    order = np.lexsort((orders.cast(pa.int64()).to_numpy()[order_indices], tree_indices))
    return nodes[order], np.diff(tree_indices, prepend=-1) > 0


def _find_parent_nodes(layer: ElementIndex, nodes: IndexArray) -> IndexArray:
    """Return the index in `nodes` of each node's parent, or -1 for a root."""
    indices = np.full(len(layer) + 1, -1)
    indices[nodes] = np.arange(len(nodes))
    is_wrapped = np.isin(nodes, layer.find_elements("LM"), kind="table")
    return indices[layer.parents[np.where(is_wrapped, layer.parents[nodes], nodes)]]


def _build_relations(layer: ElementIndex, nodes: IndexArray, parents: IndexArray) -> pa.DictionaryArray:
    """Append `_Co` or `_Ap` to a member's function, by its nearest such ancestor, and `_Pa` within a parenthesis."""

    def has_function(*names: str) -> BoolArray:
        return _is_among(functions, *names)[function_indices]

    functions, function_indices = dictionary_encode(layer.get_texts(layer.find_children(nodes, "afun")))
    is_member, is_parenthesis = (_has_flag(layer, nodes, name) for name in ("is_member", "is_parenthesis_root"))
    in_apposition = _inherit_flags(has_function("Apos"), parents, ~has_function("Coord"))[parents] & (parents >= 0)
    in_parenthesis = _inherit_flags(is_parenthesis, parents, has_function(*_FUNCTION_WORDS)[parents])
    suffix_indices = 2 * is_member * (1 + in_apposition) + in_parenthesis
    indices, rows = factorize_keys(function_indices * len(_SUFFIXES) + suffix_indices)
    suffixes = pa.array(_SUFFIXES).take(suffix_indices[rows])
    return pa.DictionaryArray.from_arrays(
        indices, pc.binary_join_element_wise(functions.take(function_indices[rows]), suffixes, "")
    )


def _inherit_flags(flags: BoolArray, parents: IndexArray, inherits: BoolArray) -> BoolArray:
    """Return `flags`, also set for each node that `inherits` from a flagged parent, to any depth."""
    inherits = inherits & (parents >= 0)
    while (added := flags[parents] & inherits & ~flags).any():
        flags = flags | added
    return flags


def _prepare_batch(data: bytes, m: bytes = b"", w: bytes = b"<wdata></wdata>") -> tuple[BatchFormat, bytes] | None:
    return (_BATCH_FORMAT, body) if (body := pack_layers(data, m, w)) else None


_BATCH_FORMAT = BatchFormat(lambda batch: _read_blocks(unpack_layers(batch)), SENTINEL_TEXT)
READER = Reader("pml", _read_blocks, prepare_batch=_prepare_batch, sibling_layers=("m", "w"))
