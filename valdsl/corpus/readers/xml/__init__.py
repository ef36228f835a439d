"""XML formats, detected by their first elements. lxml parses them, and an XSLT template decodes their tokens."""

from collections.abc import Iterator
from typing import Any

from valdsl.corpus.readers.base import Preview, Reader
from valdsl.corpus.readers.xml import headers, nkjp, pml, tei, xces
from valdsl.corpus.readers.xml.fast_path import find_root
from valdsl.corpus.readers.xml.markup import convert_syntax_errors, create_pull_parser, feed_parser, get_local_name
from valdsl.util.errors import DataError

_FEED_BYTES = 512
_READER_BY_ROOT = {**dict.fromkeys(xces.ROOTS, xces.READER), pml.ROOT: pml.READER}
_ROOT_TAGS = [f"<{name}".encode() for name in (*_READER_BY_ROOT, *tei.ROOTS)]


def detect_reader(preview: Preview) -> Reader | None:
    head = preview.document.head
    if (root_name := find_root(head)) and (reader := _READER_BY_ROOT.get(root_name[0].decode())):
        return reader
    elements = _iterate_elements(head)
    try:
        root = next(elements, None)
    except DataError:
        if any(tag in head for tag in _ROOT_TAGS):  # a malformed corpus, not an unrelated file
            raise
        return None
    name = "" if root is None else get_local_name(root)
    if name in headers.ROOTS:
        return headers.READER if headers.FILE_NAME.match(preview.document.name) else None
    if name in tei.ROOTS:
        return _detect_tei_reader(elements)
    return _READER_BY_ROOT.get(name)


def _detect_tei_reader(elements: Iterator[Any]) -> Reader | None:
    is_stand_off = False
    for element in elements:
        name = get_local_name(element)
        if name in tei.MARKUP.token_names:
            return tei.READER
        if name == "fs" and get_local_name(element.getparent()) == "seg":
            return nkjp.READER if element.get("type") == "morph" else None
        is_stand_off |= name == "seg" and "string-range" in element.get("corresp", "")
    return None if is_stand_off else tei.READER  # its words may follow a long header


def _iterate_elements(head: bytes) -> Iterator[Any]:
    parser = create_pull_parser(("start",))
    with convert_syntax_errors():
        for start in range(0, len(head), _FEED_BYTES):
            for _, element in feed_parser(parser, head[start : start + _FEED_BYTES]):
                yield element
