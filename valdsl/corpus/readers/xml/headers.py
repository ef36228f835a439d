"""Metadata from a TEI or XCES header, at the start of a corpus file or in a `header.xml` beside it."""

import re
from collections.abc import Iterator
from typing import Any

from valdsl.corpus.readers.base import HEADER_FORMAT, Reader
from valdsl.corpus.readers.xml.markup import convert_syntax_errors, create_pull_parser, feed_parser, get_local_name
from valdsl.util.archives import Document

ROOTS = ("teiHeader", "cesHeader")
FILE_NAME = re.compile(r"header\.xml(\.\w+)?$", re.IGNORECASE)
_FEED_BYTES = 1 << 12
_MAX_HEADER_BYTES = 16 << 20
_XML = "{http://www.w3.org/XML/1998/namespace}"
# For each key, the paths of the elements that may have its value, in order of preference.
_PATHS = {
    "title": ("titleStmt/title", "titleStmt/h.title"),
    "author": ("titleStmt/author", "sourceDesc//author", "sourceDesc//h.author"),
    "date": ("creation//date", "setting/date", "sourceDesc//date", "sourceDesc//pubDate"),
    "publisher": ("sourceDesc//publisher",),
    "language": ("langUsage/language",),
}
_CLASSIFICATION_PATHS = ("textClass//catRef", "textClass//term", "textClass//classCode", "textDesc/*", "notesStmt/note")


def read_header(document: Document) -> dict[str, str]:
    """Return the metadata in the first header of `document`, which is parsed no further."""
    parser = create_pull_parser(("start", "end"))
    with document.open() as stream, convert_syntax_errors():
        for _ in range(_MAX_HEADER_BYTES // _FEED_BYTES):
            if not (data := stream.read(_FEED_BYTES)):
                break
            for event, element in feed_parser(parser, data):
                name = get_local_name(element)
                if event == "end" and name in ROOTS:
                    return _parse_header(element)
                if name in ("text", "body"):
                    return {}
    return {}


def _parse_header(header: Any) -> dict[str, str]:
    root = header.getroottree().getroot()
    metadata = {"id": root.get(f"{_XML}id") or root.get("id", "")}
    for key, paths in _PATHS.items():
        metadata[key] = next(filter(None, map(_get_value, _find_elements(header, paths))), "")
    metadata["language"] = metadata["language"] or root.get(f"{_XML}lang", "")
    if year := re.search(r"(?<!\d)\d{4}(?!\d)", metadata["date"]):
        metadata["year"] = year[0]
    classes: dict[str, list[str]] = {}
    for element in _find_elements(header, _CLASSIFICATION_PATHS):
        if (key := _get_class_key(element)) and (value := _get_value(element)):
            classes.setdefault(key, []).append(value)
    metadata |= {key: "; ".join(dict.fromkeys(values)) for key, values in classes.items()}
    return {key: value for key, value in metadata.items() if value}


def _find_elements(header: Any, paths: tuple[str, ...]) -> Iterator[Any]:
    for path in paths:
        yield from header.iterfind(".//" + re.sub(r"([\w.]+)", r"{*}\1", path))


def _get_class_key(element: Any) -> str:
    """Name a classification by its scheme or type, or else by its element. An untyped note has no key."""
    name, parent = get_local_name(element), element.getparent()
    if get_local_name(parent) == "textDesc":
        return name
    key: str = element.get("scheme") or element.get("type") or parent.get("scheme") or parent.get("type") or ""
    return key.rpartition("#")[2] or {"catRef": "category", "term": "keywords", "note": ""}.get(name, name)


def _get_value(element: Any) -> str:
    if targets := element.get("target", "").split():
        return "; ".join(target.rpartition("#")[2] for target in targets)
    text = " ".join(" ".join(element.itertext()).split())
    return str(element.get("when") or element.get("ident") or text or element.get("key") or element.get("type") or "")


READER = Reader(HEADER_FORMAT, lambda document: iter(()), read_metadata=read_header)
