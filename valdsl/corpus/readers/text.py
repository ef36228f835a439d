"""Plain text, which an analyzer converts to tokens."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cache, partial

from valdsl.corpus.analyzers import create_analyzer
from valdsl.corpus.analyzers.base import Analyzer
from valdsl.corpus.analyzers.prose import detect_line_width
from valdsl.corpus.blocks import Block
from valdsl.corpus.readers.base import SENTINEL, BatchFormat, Preview, Reader, SplitPattern, read_chunks
from valdsl.util.archives import HEAD_BYTES, Document

_CHUNK_BYTES = 1 << 20
_OTHER_FORMAT_PREFIXES = ("<?xml", "<!", "<html", '{"', "%PDF")


def detect_reader(preview: Preview) -> Reader | None:
    if not preview.lines or preview.is_tabular or preview.has_auxiliary_name:
        return None
    if preview.text.lstrip().startswith(_OTHER_FORMAT_PREFIXES) or (preview.starts_with_tag and preview.has_tag_lines):
        return None
    return _create_reader(preview.analyzer)


def _create_reader(spec: str) -> Reader:
    analyzer = create_analyzer(spec)
    split_pattern = SplitPattern(analyzer.sentence_pattern) if analyzer.sentence_pattern else None
    reader = Reader("text", partial(_read_blocks, analyzer), lambda document: split_pattern, plain_text=True)
    return reader._replace(prepare_batch=partial(_prepare_batch, spec)) if analyzer.supports_batches else reader


def _prepare_batch(spec: str, data: bytes) -> tuple[BatchFormat, bytes]:
    return _create_batch_format(spec, _detect_line_width(data[:HEAD_BYTES])), data.removeprefix(BOM_UTF8)


@cache
def _create_batch_format(spec: str, line_width: int) -> BatchFormat:
    analyzer = create_analyzer(spec)
    read = partial(_read_blocks, analyzer, line_width=line_width)
    return BatchFormat(read, f"\n\n\n{SENTINEL}\n\n\n".encode(), check_documents=analyzer.check_documents)


def _detect_line_width(head: bytes) -> int:
    return detect_line_width(head.decode(errors="replace"))


def _read_blocks(analyzer: Analyzer, document: Document, line_width: int | None = None) -> Iterator[Block]:
    chunks = (chunk.decode() for chunk, _ in read_chunks(document, _CHUNK_BYTES, is_prose=True))
    return analyzer.analyze_document(chunks, _detect_line_width(document.head) if line_width is None else line_width)
