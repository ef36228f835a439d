"""The parser shared by XML formats: `Markup` describes a format, and `read_streaming` reads it.

No external resource is fetched, and libxml2's limits on depth and entity expansion apply.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import IO, Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from valdsl.corpus.blocks import SEPARATOR, Block, create_empty_heads
from valdsl.util.arrays import BoolArray, Int32Array
from valdsl.util.errors import DataError

# Only entities that the file itself declares are replaced; a DTD that it names is never opened.
PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "huge_tree": False,
    "collect_ids": False,
    "remove_comments": True,
}

MAX_TOKEN_BYTES = 1 << 22
CHUNK_BYTES = 1 << 19
_FEED_BYTES = 1 << 20  # libxml2 rejects more than 10 MB in one call

# Replacements for libxml2's messages, by regular expression.
_ERROR_MESSAGES = {
    "xmlParseEntityRef: no name": "a bare `&`; write it as `&amp;`",
    "EntityRef: expecting ';'": "a bare `&`; write it as `&amp;`",
    "Excessive depth": "elements are nested more than 256 deep",
    "Text node too long|Buffer size limit|Comment too big": "a text, tag or comment takes more than 10 MB",
    "Maximum entity amplification": "entities expand to many times the size of the file",
}


class _EmptyResolver(etree.Resolver):
    def resolve(self, *request: Any) -> Any:
        return self.resolve_string("", request[-1], base_url=None)


def create_pull_parser(events: Any, tags: Any = None, remove_pis: bool = False) -> Any:
    parser: Any = etree.XMLPullParser(events, tag=tags, remove_pis=remove_pis, **PARSER_OPTIONS)
    parser.resolvers.add(_EmptyResolver())
    return parser


def feed_parser(parser: Any, data: bytes) -> Iterator[tuple[str, Any]]:
    """Return the events that `data` completes. Empty `data` ends the document."""
    for start in range(0, len(data), _FEED_BYTES):
        parser.feed(data[start : start + _FEED_BYTES])
    if not data:
        parser.close()
    for error in parser.feed_error_log.filter_from_warnings():  # lxml may ignore these and drop the text
        if "UNDECLARED_ENTITY" in error.type_name or error.level >= etree.ErrorLevels.ERROR:
            raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)  # type: ignore[call-arg]
    events: Iterator[tuple[str, Any]] = parser.read_events()
    return events


def get_local_name(element: Any) -> str:
    name: str = element.tag.rpartition("}")[2]
    return name


@contextmanager
def convert_syntax_errors() -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", " ".join(str(error.msg).split()))
        cause = next((text for pattern, text in _ERROR_MESSAGES.items() if re.search(pattern, cause)), cause)
        raise DataError(f"bad XML: {cause}", line=error.lineno) from None


# `Markup.token_xslt` writes one token: a digit (1 for no space before it, 2 for no space after it, 3 for both),
# then the fields of its record, with &F; between them.
_STYLESHEET = """<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
<output method="text" encoding="utf-8"/>
<template match="/*"><for-each select="*">%s<text>&#10;</text></for-each></template>
</stylesheet>"""
_FIELD_SEPARATOR = "<text>&#13;</text>"  # `normalize-space` leaves none in a value


@dataclass(frozen=True, eq=False)
class Markup:
    """An XML format with one element for each token."""

    token_names: tuple[str, ...]  # each of at most 5 letters, for the fast path
    boundary_names: tuple[str, ...]  # elements whose start or end ends a sentence
    no_space_name: str | None  # an empty element that means no space
    sentence_pattern: re.Pattern[bytes]  # a zero-width match before a sentence's start tag
    token_xslt: str
    anonymize: Callable[[bytes], bytes] | None = None  # removes ids and offsets, so equal tokens have equal bytes
    # For a format in which the markup around and within tokens affects them: whether the fast path may ignore
    # the bytes between two tokens, and the reader for a file in which it may not.
    is_inert_gap: Callable[[bytes], bool] | None = None
    read_stream: "Callable[[IO[bytes], Markup], Iterator[Block]] | None" = None
    # Returns which of the tokens it can decode without lxml, and their lines.
    decode_canonical: Callable[[pa.Array], tuple[BoolArray, pa.Array]] | None = None
    sentinel_template: str = ""  # a sentence with the one token `{}`, if small files may be joined
    _thread_state: threading.local = field(default_factory=threading.local)  # lxml objects are per thread

    def decode_tokens(self, tokens: Any) -> list[bytes]:
        """Return a line for each child of `tokens`. The children must have no namespace."""
        if not hasattr(self._thread_state, "stylesheet"):
            self._thread_state.stylesheet = etree.XSLT(
                etree.XML(_STYLESHEET % self.token_xslt.replace("&F;", _FIELD_SEPARATOR))
            )
        text = bytes(self._thread_state.stylesheet(tokens)).decode()
        return normalize("NFC", text.replace("\r", SEPARATOR)).encode().split(b"\n")[:-1]


class BlockFactory:
    """Creates the blocks of one document from decoded lines."""

    def __init__(self) -> None:
        self._next_no_space = False

    def create_block(
        self, lines: list[bytes] | pa.Array, words: Int32Array, no_space_before: BoolArray, starts_sentence: BoolArray
    ) -> Block:
        array = pa.array(lines, pa.binary()) if isinstance(lines, list) else lines
        _, starts, data = array.buffers()
        spacing_bits = np.frombuffer(data, np.uint8)[np.frombuffer(starts, np.int32, len(lines))][words]
        no_space_before = (
            no_space_before | (spacing_bits & 1 != 0) | np.append(self._next_no_space, spacing_bits[:-1] & 2 != 0)
        )
        self._next_no_space = bool(spacing_bits[-1] & 2)
        records = pc.binary_replace_slice(array, 0, 1, b"").view(pa.string())
        return Block(records, words, no_space_before, starts_sentence, create_empty_heads(len(words)))


def read_streaming(stream: IO[bytes], markup: Markup) -> Iterator[Block]:
    """Parse every byte of `stream`. This is the reference for the fast path, and reports the line of an error."""
    parser = create_pull_parser(("start", "end"))
    factory = BlockFactory()
    no_space_before, starts_sentence = False, True
    root, token_depth, token_bytes = None, 0, 0
    is_innermost = False
    while True:
        data = stream.read(CHUNK_BYTES)
        tokens, token_flags = etree.Element("tokens"), []
        for event, element in feed_parser(parser, data):
            root = element.getroottree().getroot() if root is None else root
            name = get_local_name(element)
            if name in markup.token_names:
                token_depth += 1 if event == "start" else -1
                if event == "end" and is_innermost:  # skip an outer token, such as a contraction
                    tokens.append(_strip_namespace(element))
                    token_flags.append((no_space_before, starts_sentence))
                    no_space_before = starts_sentence = False
                    token_bytes = 0
                is_innermost = event == "start"
            elif not token_depth:
                starts_sentence |= name in markup.boundary_names
                no_space_before |= name == markup.no_space_name
        if token_flags:
            yield factory.create_block(
                markup.decode_tokens(tokens), np.arange(len(token_flags), dtype=np.int32), *np.array(token_flags).T
            )
        if not data:
            return
        token_bytes = token_bytes + len(data) if token_depth else 0
        check_token_size(token_bytes)
        prune_tree(root, markup.token_names)


def check_token_size(byte_count: int) -> None:
    if byte_count > MAX_TOKEN_BYTES + CHUNK_BYTES:
        raise DataError(f"a token takes more than {MAX_TOKEN_BYTES >> 20} MB")


def prune_tree(element: Any, retained_names: tuple[str, ...]) -> None:
    """Delete the completely parsed descendants of `element`, except within an open element of `retained_names`."""
    while element is not None and len(element) and get_local_name(element) not in retained_names:
        del element[:-1]
        element = element[-1]


def _strip_namespace(token: Any) -> Any:
    token = copy(token)
    if namespace := token.tag[: token.tag.find("}") + 1]:
        for element in token.iter(namespace + "*"):
            element.tag = get_local_name(element)
    return token
