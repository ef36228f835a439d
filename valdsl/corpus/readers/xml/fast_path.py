"""The reader of a `Markup` format. Its fast path parses each distinct token once.

A byte scan locates the tokens. lxml parses each new token, and the skeleton: the remaining document, with a
placeholder for each run of tokens. If both parse and every placeholder is reported, no token was inside a comment or
similar construct, so the result equals that of a full parse. Otherwise the reader falls back to the streaming parser.
"""

import html
import os
import re
import threading
from collections.abc import Iterator
from functools import partial, reduce
from typing import IO, Any

import numpy as np
import pyarrow as pa
from lxml import etree

from valdsl.corpus.blocks import Block
from valdsl.corpus.readers.base import SENTINEL, BatchFormat, Reader, SplitPattern
from valdsl.corpus.readers.xml.line_cache import LineCache
from valdsl.corpus.readers.xml.markup import (
    MAX_TOKEN_BYTES,
    PARSER_OPTIONS,
    BlockFactory,
    Markup,
    convert_syntax_errors,
    create_pull_parser,
    feed_parser,
    get_local_name,
    prune_tree,
    read_streaming,
)
from valdsl.util.archives import Document
from valdsl.util.arrays import (
    Array,
    BoolArray,
    ByteArray,
    IndexArray,
    compact_indices,
    dictionary_encode,
    view_slices,
    view_windows,
)

BUFFER_BYTES = 16 << 20
ANONYMOUS = "\u3021".encode()  # `Markup.anonymize` substitutes it for ids; XML allows it in names
_DECODE_BATCH_SIZE = 200  # tokens; their tree fits in the CPU cache
_MIN_CANONICAL_TOKENS = 50  # fewer do not repay the compilation of a regular expression
_SCAN_WINDOW_BYTES = 1 << 18  # scanned directly after it is read, while it is in the CPU cache
_TAG_BYTES = 8  # tags are compared as 64-bit integers, so the buffer starts with this much padding
UNIQUE_NAME = f"t{os.urandom(6).hex()}"  # random, so that no input contains it
_PLACEHOLDER = f"<?{UNIQUE_NAME}?>".encode()
_IS_NAME_END = np.isin(np.arange(256), list(b"> \t\r\n"))
# UTF-8, and no declarations that could change what a token means.
_SIMPLE_PROLOG = re.compile(
    rb"""(?:\xef\xbb\xbf)? (?:<\?xml \s+ version \s*=\s* ["']1\.0["'] (?:\s+ encoding \s*=\s* ["'](?i:utf-8)["'])?
    (?:\s+ standalone \s*=\s* ["']\w+["'])? \s* \?>)?
    (?> \s | <!--.*?--> | <\?(?!xml\s).*?\?> | <!DOCTYPE [^\[>"']* (?:"[^"]*"\s*|'[^']*'\s*)* > )*+ <[A-Za-z]""",
    re.VERBOSE | re.DOTALL,
)
_ROOT_NAME = re.compile(rb"[\w.]+(?=[\s>])")
_SIBLING_GAP = re.compile(rb"""</(\w+)>\s*<\1(?:\s+(?!xmlns)\w+="[^"<>]*")*>""")
_thread_state = threading.local()


class FastPathError(Exception):
    """The document needs the streaming parser."""


def create_xml_reader(markup: Markup) -> Reader:
    reader = Reader("xml", partial(_read_blocks, markup), partial(_get_split_pattern, markup))
    if not markup.sentinel_template:
        return reader
    start_tag = f"<{UNIQUE_NAME}".encode()
    separator = f"</{UNIQUE_NAME}>{markup.sentinel_template.format(SENTINEL)}".encode() + start_tag
    batch_format = BatchFormat(reader.read, separator, b"<files>" + start_tag, b"/></files>")
    return reader._replace(prepare_batch=partial(_prepare_batch, batch_format))


def find_root(data: bytes) -> re.Match[bytes] | None:
    """Match the name of the root element, if the prolog is simple and the name has no prefix."""
    prolog = _SIMPLE_PROLOG.match(data)
    return _ROOT_NAME.match(data, prolog.end() - 1) if prolog else None


def slice_root(data: bytes) -> memoryview | None:
    """Return the text from after the root's name up to its end tag, unless anything but white space follows that.

    A batch renames the root to `UNIQUE_NAME`, so that an earlier end tag of the root, as in concatenated files, fails.
    """
    if not (root := find_root(data)):
        return None
    end = data.rfind(b"<")
    return memoryview(data)[root.end() : end] if data[end:].rstrip(b" \t\r\n") == b"</%b>" % root[0] else None


def _prepare_batch(batch_format: BatchFormat, data: bytes) -> tuple[BatchFormat, memoryview] | None:
    return (batch_format, body) if (body := slice_root(data)) else None


def _read_blocks(markup: Markup, document: Document) -> Iterator[Block]:
    yielded_count = 0  # tokens from the fast path, which the fallback must skip
    try:
        with document.open(read_ahead=True) as stream:
            for block in read_fast_path(stream, document.head, markup):
                yielded_count += len(block)
                yield block
    except FastPathError:
        with document.open() as stream, convert_syntax_errors():
            for block in (markup.read_stream or read_streaming)(stream, markup):
                if yielded_count < len(block):
                    yield block[yielded_count:]
                yielded_count = max(0, yielded_count - len(block))


def _get_split_pattern(markup: Markup, document: Document) -> SplitPattern | None:
    """The prefix is the text before the first sentence, and the suffix closes the elements that it opens."""
    if not (match := markup.sentence_pattern.search(document.head)):
        return None
    prefix, suffix = document.head[: match.end()], []
    with convert_syntax_errors():
        for event, element in feed_parser(create_pull_parser(("start", "end")), prefix):
            if get_local_name(element) in markup.token_names:
                return None
            if event == "start":
                suffix.append(f"</{element.prefix + ':' if element.prefix else ''}{get_local_name(element)}>")
            else:
                suffix.pop()
    return SplitPattern(markup.sentence_pattern, prefix, "".join(reversed(suffix)).encode())


def read_fast_path(stream: IO[bytes], head: bytes, markup: Markup) -> Iterator[Block]:
    if not _SIMPLE_PROLOG.match(head):
        raise FastPathError
    skeleton, factory = _Skeleton(markup), BlockFactory()
    try:
        for data, bounds, is_last in _locate_tokens(stream, markup):
            if is_last:  # before the last block is yielded, since this gap may hold the tree of its last sentence
                skeleton.check_gaps([data[bounds[-1] :].tobytes()])
            if len(bounds) > 1:
                spans, indices = view_slices(data, bounds, pa.binary()), np.arange(len(bounds) - 1, dtype=np.int32)
                if not markup.anonymize:  # tokens with ids are all distinct
                    spans, indices = dictionary_encode(spans)
                gap_indices, gaps = compact_indices(indices[0::2], len(spans))
                token_indices, words = compact_indices(indices[1::2], len(spans))
                gap_texts, text_indices = dictionary_encode(spans.take(gap_indices))
                no_space_before, starts_sentence = skeleton.compute_flags(gap_texts.to_pylist(), text_indices[gaps])
                lines = _get_lines(spans.take(token_indices), skeleton.wrapper, markup)
                yield factory.create_block(lines, words, no_space_before, starts_sentence)
            if is_last:
                skeleton.finish_document(data[bounds[-1] :].tobytes())
    except etree.XMLSyntaxError:
        raise FastPathError from None


def _locate_tokens(stream: Any, markup: Markup) -> Iterator[tuple[ByteArray, IndexArray, bool]]:
    """Yield each buffer, the bounds of its alternating gaps and tokens, and whether it is the last."""
    if len(getattr(_thread_state, "buffer", ())) != BUFFER_BYTES:
        _thread_state.buffer = np.zeros(BUFFER_BYTES, np.uint8)  # reused: page faults cost more than reading
    buffer, end = _thread_state.buffer, _TAG_BYTES
    windows = view_windows(buffer)
    pairs = {(prefix + name).encode()[-2:] for name in markup.token_names for prefix in "</"}
    while True:
        candidates, scanned_end = [np.empty(0, np.intp)], _TAG_BYTES
        tags = [np.empty(0, np.uint64)]
        while scanned_end < (end := end + stream.readinto(buffer[end : end + _SCAN_WINDOW_BYTES])):
            candidates.append(_find_byte_pairs(buffer[scanned_end - 2 : end - 1], pairs) + (scanned_end + 1))
            tags.append(windows[candidates[-1] - _TAG_BYTES])
            scanned_end = end
        data, is_last = buffer[:end], end < len(buffer)
        starts, stops = _select_tags(np.concatenate(candidates), np.concatenate(tags), markup.token_names)
        bounds = np.full(2 * len(stops) + 1, _TAG_BYTES, np.int32)
        if len(starts) < len(stops) or not (is_last or len(stops)):
            raise FastPathError
        bounds[1::2], bounds[2::2] = starts[: len(stops)], stops
        lengths = np.diff(bounds)
        is_nested = (lengths < 0).any() or (starts[len(stops) :] < bounds[-1]).any()
        if is_nested or (lengths[1::2] > MAX_TOKEN_BYTES).any():
            raise FastPathError
        yield data, bounds, is_last
        if is_last:
            return
        end -= int(bounds[-1]) - _TAG_BYTES
        buffer[_TAG_BYTES:end] = data[bounds[-1] :]


def _find_byte_pairs(data: ByteArray, pairs: set[bytes]) -> IndexArray:
    """Return the offset of each occurrence of any of the two-byte `pairs`, in no particular order."""
    offsets = []
    for parity in (0, 1):
        values = data[parity : len(data) - (len(data) - parity) % 2].view("<u2")
        is_match = reduce(np.logical_or, (values == int.from_bytes(pair, "little") for pair in pairs))
        offsets.append(2 * is_match.nonzero()[0] + parity)
    return np.concatenate(offsets)


def _select_tags(ends: IndexArray, tags: Array, names: tuple[str, ...]) -> tuple[IndexArray, IndexArray]:
    """Return the start offsets of the start tags of `names`, and the end offsets of their end tags.

    `tags` has the `_TAG_BYTES` bytes before each of `ends`.
    """

    def match_suffix(values: Array, suffix: bytes) -> BoolArray:
        is_match: BoolArray = values >> 8 * (_TAG_BYTES - len(suffix)) == int.from_bytes(suffix, "little")
        return is_match

    ends_name = _IS_NAME_END.take(tags.view(np.uint8)[_TAG_BYTES - 1 :: _TAG_BYTES])
    starts, stops = [], []
    for name in map(str.encode, names):
        starts.append(ends.compress(match_suffix(tags << 8, b"<" + name) & ends_name) - (len(name) + 2))
        stops.append(ends.compress(match_suffix(tags, b"</%b>" % name)))
    return np.sort(np.concatenate(starts, dtype=np.int32)), np.sort(np.concatenate(stops, dtype=np.int32))


def _get_lines(tokens: pa.Array, wrapper: bytes, markup: Markup) -> pa.Array:
    """Return the decoded line of each token, from a per-thread cache where possible."""
    if not hasattr(_thread_state, "line_cache"):
        _thread_state.line_cache = LineCache()
    texts = tokens.to_numpy(zero_copy_only=False).tolist()
    if markup.anonymize:
        texts = list(map(markup.anonymize, texts))

    def decode_missing(indices: IndexArray) -> pa.Array:
        def parse_tokens(selected: IndexArray) -> pa.Array:
            return _parse_tokens([texts[index] for index in selected.tolist()], wrapper, markup)

        if not markup.decode_canonical or len(indices) < _MIN_CANONICAL_TOKENS:
            return parse_tokens(indices)
        is_canonical, lines = markup.decode_canonical(tokens.take(indices))
        order = np.argsort(np.argsort(~is_canonical, kind="stable"))
        return pa.concat_arrays([lines, parse_tokens(indices[~is_canonical])]).take(order)

    return _thread_state.line_cache.get_lines(texts, hash((markup, wrapper)), decode_missing)


def _parse_tokens(tokens: list[bytes], wrapper: bytes, markup: Markup) -> pa.Array:
    lines = []
    for start in range(0, len(tokens), _DECODE_BATCH_SIZE):
        batch = tokens[start : start + _DECODE_BATCH_SIZE]
        text = b"".join(batch)
        if markup.is_inert_gap and text.count(b"<") != 2 * len(batch):  # markup inside a token
            raise FastPathError
        root = etree.fromstring(wrapper + text + b"</tokens>", etree.XMLParser(**PARSER_OPTIONS))
        decoded = markup.decode_tokens(root)
        is_complete = len(root) == len(batch) == len(decoded)
        if not is_complete or b"xmlns" in text or (markup.anonymize and ANONYMOUS in b"".join(decoded)):
            raise FastPathError
        lines += decoded
    return pa.array(lines, pa.binary())


class _Skeleton:
    """The document without its tokens."""

    def __init__(self, markup: Markup) -> None:
        self.wrapper = b""  # a start tag that declares the root's prefixes, for tokens parsed separately
        self._markup = markup
        names = [*markup.token_names, *markup.boundary_names, *filter(None, [markup.no_space_name])]
        self._parser = create_pull_parser(("start", "end", "pi"), [etree.PI, *("{*}" + name for name in names)])
        self._root: Any = None
        self._no_space_tag = f"<{markup.no_space_name}/>".encode() if markup.no_space_name else None

    def compute_flags(self, gap_texts: list[bytes], gaps: IndexArray) -> tuple[BoolArray, BoolArray]:
        """Return `no_space_before` and `starts_sentence` for each token. `gaps` has its index into `gap_texts`."""
        self.check_gaps(gap_texts)
        stripped_gaps = [gap.strip(b" \t\r\n") for gap in gap_texts]
        no_space_before = np.array([gap == self._no_space_tag for gap in stripped_gaps])[gaps]
        needs_parse = np.array([gap != b"" for gap in stripped_gaps])[gaps] & ~no_space_before
        needs_parse[0] = True
        indices = np.flatnonzero(needs_parse)
        # A gap that closes an element and opens another of its name has the same effect when it is repeated.
        keeps_state = np.array([bool(_SIBLING_GAP.fullmatch(gap)) for gap in stripped_gaps])
        is_parsed = (np.diff(gaps[indices], prepend=-1) != 0) | ~keeps_state[gaps[indices]]
        is_parsed[:2] = True  # the first mask of a document is special
        parsed_gaps = gaps[indices[is_parsed]].tolist()
        parsed_masks = self._parse_gaps(_PLACEHOLDER.join([*map(gap_texts.__getitem__, parsed_gaps), b""]))
        if len(parsed_masks) != len(parsed_gaps):
            raise FastPathError
        masks = np.array(parsed_masks)[np.cumsum(is_parsed) - 1]
        starts_sentence = np.zeros(len(gaps), np.bool_)
        no_space_before[indices], starts_sentence[indices] = masks & 1, masks & 2
        return no_space_before, starts_sentence

    def finish_document(self, remainder: bytes) -> None:
        if (remainder and self._parse_gaps(remainder)) or self._parse_gaps(b""):
            raise FastPathError

    def check_gaps(self, gaps: list[bytes]) -> None:
        if self._markup.is_inert_gap and not all(map(self._markup.is_inert_gap, gaps)):
            raise FastPathError

    def _parse_gaps(self, text: bytes) -> list[int]:
        """Return a bitmask for each placeholder: 1 if a no-space element precedes it, and 2 if a boundary does."""
        markup = self._markup
        masks, mask, bit_by_tag = [], 0, {}
        placeholder = None
        for event, element in feed_parser(self._parser, text):
            if event != "pi":
                if (tag := element.tag) not in bit_by_tag:
                    if (name := get_local_name(element)) in markup.token_names:
                        raise FastPathError
                    bit_by_tag[tag] = 1 if name == markup.no_space_name else 2
                mask |= bit_by_tag[tag]
            elif element.target == UNIQUE_NAME:
                if element.getparent() is None:  # tokens outside the root
                    raise FastPathError
                masks.append(mask)
                mask, placeholder = 0, element
        if self._root is None and placeholder is not None:
            masks[0] |= 2
            self._root = placeholder.getroottree().getroot()
            prefixes = (f' xmlns:{prefix}="{html.escape(uri)}"' for prefix, uri in self._root.nsmap.items() if prefix)
            self.wrapper = f"<tokens{''.join(prefixes)}>".encode()
        placeholder = element = None  # lxml frees elements quickly only if they have no references
        prune_tree(self._root, markup.token_names)
        return masks
