"""Readers of corpus formats, and the registry that selects one by a document's content."""

from collections.abc import Callable, Sequence

from valdsl.corpus.analyzers import DEFAULT_ANALYZER
from valdsl.corpus.readers import conll, graph, text, vertical
from valdsl.corpus.readers.base import Preview, Reader
from valdsl.util.archives import Document


def _detect_xml_reader(preview: Preview) -> Reader | None:
    if not preview.starts_with_tag:
        return None
    from valdsl.corpus.readers import xml  # other formats start faster without importing lxml

    return xml.detect_reader(preview)


# Each function returns the reader of its format, or None for another format. The first reader wins.
READERS: list[Callable[[Preview], Reader | None]] = [
    _detect_xml_reader,
    conll.detect_plus_reader,
    graph.detect_reader,  # before CoNLL, whose line pattern also matches a graph's lines
    conll.detect_reader,
    vertical.detect_reader,
    text.detect_reader,  # last, since it accepts almost any text
]


def detect_reader(document: Document, columns: Sequence[str], analyzer: str = DEFAULT_ANALYZER) -> Reader | None:
    """Return the reader for `document`, or None if it is not a corpus. The other parameters are as in `Preview`."""
    preview = Preview(document, columns, analyzer)
    return next(filter(None, (detect(preview) for detect in READERS)), None)
