"""Import records: which segments of which chunks hold the tokens of a corpus file."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from valdsl.corpus.store.cache import Cache


class Segment(NamedTuple):
    """A range of tokens in a chunk: whole sentences of one document."""

    chunk: str
    start: int
    token_count: int
    sentence_count: int

    @property
    def token_slice(self) -> slice:
        return slice(self.start, self.start + self.token_count)


class DocumentRecord(NamedTuple):
    """The result of importing one document. Stored as a JSON array, so the field order is part of `FORMAT`."""

    member: str
    segments: list[Segment]
    split_sentence_count: int = 0  # sentences longer than MAX_SENTENCE_TOKENS
    is_plain_text: bool = False  # analyzed only on request, since it may be a README beside a corpus
    error: tuple[str, int | None] | None = None  # the cause and the line
    format_name: str = ""
    output_type: str | None = None  # from `identify_output`, if valdsl wrote the document
    excluded_by_name: bool = False  # named like a README or a log, so read only if the user names it
    deferred_error: str | None = None  # only the forms were readable; an error unless the document is a duplicate
    metadata: dict[str, str] | None = None  # from the file's header
    document_starts: Sequence[tuple[int, str, dict[str, str]]] = ()  # as `DocumentStart`; each also starts a segment


class ImportRecord(NamedTuple):
    """The result of importing one file, or one part of a large file."""

    path: str
    stamp: str
    documents: list[DocumentRecord]


class StoredRecord(NamedTuple):
    """An `ImportRecord` in the store. Its documents are left as JSON arrays, since few are needed."""

    file_name: str
    key: str  # of the job
    path: str
    stamp: str
    document_fields: list[list[Any]]

    def parse_documents(self) -> list[DocumentRecord]:
        return [
            DocumentRecord(member, list(map(Segment._make, segments)), *other_fields)
            for member, segments, *other_fields in self.document_fields
        ]


def has_errors(documents: Iterable[DocumentRecord]) -> bool:
    return any(map(attrgetter("error"), documents))


def read_records(cache: Cache, name: str) -> Iterator[StoredRecord]:
    for key, (path, stamp, documents) in (cache.read_json(name) or {}).items():
        yield StoredRecord(name, key, path, stamp, documents)


def iterate_usable_records(cache: Cache) -> Iterator[tuple[StoredRecord, set[str]]]:
    """Yield the record and the chunks of each import that had no error and whose chunks all exist.

    Errors are not cached, since the cause may have been a missing permission or package.
    """
    stored_chunks = set(cache.list_entries("chunk"))
    get_segments, get_error = (itemgetter(DocumentRecord._fields.index(name)) for name in ("segments", "error"))
    for name in cache.list_entries("record"):
        for record in read_records(cache, name):
            chunks = {chunk for fields in record.document_fields for chunk, _, _, _ in get_segments(fields)}
            if chunks <= stored_chunks and not any(map(get_error, record.document_fields)):
                yield record, chunks
