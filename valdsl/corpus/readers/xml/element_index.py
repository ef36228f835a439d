"""An XML document, or a chunk of one, as arrays over its elements. This is much faster than an lxml tree."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from valdsl.corpus.readers.xml.fast_path import find_root
from valdsl.corpus.readers.xml.markup import PARSER_OPTIONS, convert_syntax_errors, create_pull_parser, feed_parser
from valdsl.corpus.readers.xml.tags import Tags
from valdsl.util.arrays import IndexArray, copy_spans, dictionary_encode
from valdsl.util.errors import DataError

_BRACKET_IN_ATTRIBUTE = re.compile(rb"""=\s*(?:"[^"<>]*+>|'[^'<>]*+>)""")
_PREFIX = re.compile(rb"(</?)[^\s<>:/]+:")
_ID = r"""\sid\s*=\s*["'](?P<id>[^"']*)"""
_ID_START = b' id="'
_NAME_END = re.compile(rb"[\s>]")
CHUNK_BYTES = 2 << 20
MAX_CHUNK_BYTES = 1 << 26


class _DiscardingTarget:
    """A parser target that builds nothing, so that lxml only checks well-formedness."""

    def close(self) -> None:
        return None


class ElementIndex:
    """Elements are numbered in document order, from 0 for the root. -1 stands for no element."""

    def __init__(self, text: bytes, first_line: int | None) -> None:
        """`first_line` is None if `text` was rewritten. The index is valid only if `is_plain`."""
        root = find_root(text)
        self._text, self._first_line = text, first_line
        self._tags = tags = Tags(text, root.start() - 1 if root else 0)
        self.is_plain = tags.is_plain
        if not self.is_plain:
            return
        self._start_tags = np.flatnonzero(~tags.is_end)
        self._starts, self._keys = tags.starts.take(self._start_tags), tags.keys.take(self._start_tags)
        self._elements_by_name: dict[str, IndexArray] = {}
        # In order of depth, siblings are adjacent, and the first of them directly follows their parent in the text.
        self._depth_order = order = tags.sort_by_depth(self._start_tags)
        is_first_child = np.diff(tags.depths.take(self._start_tags), prepend=np.int16(-1)) > 0
        run_starts = np.flatnonzero(is_first_child.take(order))
        self.parents = np.empty(len(order), np.intp)
        self.parents[order] = np.repeat(order.take(run_starts) - 1, np.diff(run_starts, append=len(order)))

    def __len__(self) -> int:
        return len(self.parents)

    def find_elements(self, name: str) -> IndexArray:
        if name not in self._elements_by_name:
            self._elements_by_name[name] = self._tags.match_name(self._keys[: len(self)], self._starts, name)
        return self._elements_by_name[name]

    def find_children(self, parents: IndexArray, name: str, last: bool = False) -> IndexArray:
        """Return the first, or `last`, child called `name` of each of `parents`."""
        elements = self.find_elements(name)
        if not len(elements):
            return np.full(len(parents), -1)
        if np.array_equal(element_parents := self.parents.take(elements), parents) and _is_ascending(parents):
            return elements
        children, step = np.full(len(self) + 1, -1, np.int32), 1 if last else -1
        children[element_parents[::step]] = elements[::step]
        children[-1] = -1  # the root is no child
        return children.take(parents)

    def get_texts(self, elements: IndexArray) -> pa.StringArray:
        """Return the stripped text before each element's first child."""
        texts = _unescape_values(self._copy_spans(elements, self._find_text_spans))
        is_printable_ascii = (np.frombuffer(texts.buffers()[2] or b"", np.int8) > ord(" ")).all()
        return texts if is_printable_ascii else pc.utf8_trim_whitespace(texts)

    def _find_text_spans(self, start_tags: IndexArray) -> tuple[IndexArray, IndexArray]:
        tags = self._tags
        starts = tags.ends.take(start_tags) + 1
        return starts, np.where(tags.is_empty.take(start_tags), starts, tags.starts[1:].take(start_tags, mode="clip"))

    def group_rows(self, columns: Sequence[IndexArray]) -> tuple[IndexArray, IndexArray]:
        """Return a group for each row of `columns`, whose elements are siblings, and the first row of each group.

        The rows of a group have the same source from their first element to their last, and so the same texts.
        """
        firsts, lasts = reduce(np.minimum, columns), reduce(np.maximum, columns)
        if not _is_ascending(firsts) or (firsts[1:] <= lasts[:-1]).any():
            return np.arange(len(firsts), dtype=np.int32), np.arange(len(firsts))
        stops = self._find_text_spans(self._start_tags.take(lasts))[1]
        groups = dictionary_encode(copy_spans(self._tags.data, self._starts.take(firsts), stops))[1]
        return groups, np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))

    def get_ids(self, elements: IndexArray) -> pa.StringArray:
        tags = self._tags
        if _is_ascending(elements):  # a regular expression is several times slower than this test for the usual layout
            starts, ends = self._starts.take(elements), tags.ends.take(self._start_tags.take(elements)) - 1
            name_ends = np.minimum(starts + max(0, self._text.find(b" ", starts[0]) - starts[0]), ends)
            value_starts = name_ends + len(_ID_START)
            is_usual = (
                tags.match_text(name_ends, _ID_START) & (tags.data.take(ends) == ord('"')) & (value_starts <= ends)
            )
            if is_usual.all() and not _contains_any(ids := copy_spans(tags.data, value_starts, ends), b"\"'"):
                return _unescape_values(ids)
        texts = self._copy_spans(elements, lambda indices: (tags.starts.take(indices), tags.ends.take(indices)))
        return _unescape_values(pc.extract_regex(texts, _ID).field("id"))

    def get_line(self, element: int) -> int | None:
        """Return the line of `element`, or None if the document was rewritten."""
        return self._first_line and self._first_line + self._text.count(b"\n", 0, self._starts[element])

    def truncate_before(self, element: int) -> tuple[int, bytes] | None:
        """Drop the elements from `element` on. Return its offset, and the start tags of its ancestors.

        Return None unless the text before it is well-formed once those are closed.
        """
        ancestors = [element]
        while 0 <= (parent := self.parents[ancestors[-1]]) < ancestors[-1]:
            ancestors.append(parent)
        offset, tags = int(self._starts[element]), self._tags
        start_tags = [self._text[tags.starts[tag] : tags.ends[tag] + 1] for tag in self._start_tags[ancestors[1:]]]
        if not self._has_common_form(element, offset, ancestors[1:]) and not _is_simple(
            b"".join([self._text[:offset], *map(_create_end_tag, start_tags)])
        ):
            return None
        self.parents = self.parents[:element]
        self._elements_by_name = {
            name: elements[: np.searchsorted(elements, element)] for name, elements in self._elements_by_name.items()
        }
        return offset, b"".join(reversed(start_tags))

    def is_well_formed(self) -> bool:
        """Return whether the whole text is a document that `_is_simple`."""
        stop = self._text.rfind(b">") + 1
        is_common = not self._text[stop:].strip(b" \t\r\n") and self._has_common_form(len(self), stop, [])
        return is_common or _is_simple(self._text)

    def _has_common_form(self, element_count: int, stop: int, open_elements: list[int]) -> bool:
        """Test a sufficient condition for `_is_simple` on the text up to `stop`, with `open_elements` then closed."""
        tags = self._tags
        tag_count = int(np.searchsorted(tags.starts, stop))
        # Only the root's own tags may have its depth, and the last of them ends the text.
        root_tags = np.flatnonzero(tags.depths[:tag_count] == 0).tolist()
        if root_tags != ([0] if open_elements else [0, tag_count - 1]) or tags.is_empty[0]:
            return False
        if not (open_elements or tags.ends[-1] + 1 == stop):
            return False
        head = self._text[: tags.ends[0] + 1]
        if not (_is_simple(head + _create_end_tag(head[tags.starts[0] :])) and tags.has_common_syntax(stop)):
            return False
        is_closed = ~tags.is_empty.take(self._start_tags)
        is_closed[element_count:] = is_closed[open_elements] = False
        # At each depth, start tags and end tags alternate.
        start_tags = self._start_tags.take(self._depth_order.compress(is_closed.take(self._depth_order)))
        end_tags = np.flatnonzero(tags.is_end[:tag_count])
        return len(start_tags) == len(end_tags) and tags.match_names(
            start_tags, end_tags.take(tags.sort_by_depth(end_tags))
        )

    def _copy_spans(
        self, elements: IndexArray, find_spans: Callable[[IndexArray], tuple[IndexArray, IndexArray]]
    ) -> pa.StringArray:
        """`find_spans` gets the indices of the elements' start tags, and returns start and stop offsets."""
        if _is_ascending(elements):
            return copy_spans(self._tags.data, *find_spans(self._start_tags.take(elements)))
        if elements.max(initial=-1) < 0:
            return pa.repeat("", len(elements))
        is_used = np.zeros(len(self) + 1, np.bool_)
        is_used[elements] = True
        distinct = np.flatnonzero(is_used[:-1])  # the spans must be in order
        indices = np.zeros(len(is_used), np.int32)
        indices[distinct] = np.arange(1, len(distinct) + 1)
        return pa.concat_arrays([pa.array([""]), self._copy_spans(distinct, find_spans)]).take(indices[elements])


def _is_ascending(elements: IndexArray) -> bool:
    """Return whether there are `elements`, none is -1, and each is greater than the previous one."""
    return bool(len(elements) and elements[0] >= 0 and (elements[1:] > elements[:-1]).all())


def _create_end_tag(start_tag: bytes) -> bytes:
    return b"</%b>" % _NAME_END.split(start_tag)[0][1:]


def _contains_any(values: pa.StringArray, characters: bytes) -> bool:
    return any(map(bytes(values.buffers()[2] or b"").__contains__, characters))


def iterate_chunks(stream: IO[bytes], find_items: Callable[[ElementIndex], IndexArray]) -> Iterator[ElementIndex]:
    """Yield consecutive chunks of a document, each within copies of the elements that are open at its start.

    A chunk starts at one of the elements that `find_items` returns. Only plain elements in UTF-8 can be split.
    """
    data, first_line = b"", 1
    while new_data := stream.read(max(CHUNK_BYTES, len(data))):
        data += new_data
        if len(data) >= CHUNK_BYTES and find_root(text := data[: data.rfind(b">") + 1]):
            chunk = ElementIndex(text, first_line)
            if chunk.is_plain and len(items := find_items(chunk)) > 1 and (split := chunk.truncate_before(items[-1])):
                yield chunk
                offset, start_tags = split
                line_count = int(np.count_nonzero(np.frombuffer(data, np.uint8, offset) == ord("\n")))
                first_line += line_count - start_tags.count(b"\n")
                data = start_tags + data[offset:]
        if len(data) > MAX_CHUNK_BYTES:
            cause = "a PML file that is malformed or has comments, CDATA, a DTD or prefixes, or is not in UTF-8,"
            raise DataError(f"{cause} may have at most {MAX_CHUNK_BYTES >> 20} MB", line=first_line)
    if find_root(data) and (chunk := ElementIndex(data, first_line)).is_plain and chunk.is_well_formed():
        yield chunk
    else:  # the line feeds restore the line numbers in errors
        yield ElementIndex(_simplify_document(b"\n" * (first_line - 1) + data), None)


def _is_simple(data: bytes) -> bool:
    """Return whether `data` is well-formed UTF-8 with no DTD, no prefix on its root, and no `>` in an attribute."""
    if not find_root(data) or b"xmlns:" in data or b"<!DOCTYPE" in data[:4096] or _BRACKET_IN_ATTRIBUTE.search(data):
        return False
    parser = etree.XMLParser(target=_DiscardingTarget(), **PARSER_OPTIONS)  # type: ignore[arg-type]
    try:
        etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        return False
    return not len(parser.error_log)


def _simplify_document(data: bytes) -> bytes:
    """Parse `data` in full, which reports any error, and return it as plain elements in UTF-8."""
    parser = create_pull_parser((), remove_pis=True)
    with convert_syntax_errors():
        feed_parser(parser, data)
        return _PREFIX.sub(rb"\1", etree.tostring(parser.close(), encoding="utf-8"))


def _unescape_values(values: pa.StringArray) -> pa.StringArray:
    if not _contains_any(values, b"&"):
        return values
    has_reference = pc.match_substring(values, "&")
    replacements = [html.unescape(value) for value in values.filter(has_reference).to_pylist()]
    return pc.replace_with_mask(values, has_reference, pa.array(replacements, pa.string()))
