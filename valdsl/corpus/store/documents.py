"""The documents of a corpus: a file's division into documents, their metadata, and selection by it."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from unicodedata import normalize

from valdsl.corpus.readers.base import HEADER_FORMAT
from valdsl.corpus.store.records import DocumentRecord, Segment
from valdsl.util.errors import UsageError, format_suggestion

_MAX_LISTED_VALUES = 12


class CorpusDocument(NamedTuple):
    name: str  # `file_name`, followed by `#ID` if the file has several documents
    file_name: str
    segments: list[Segment]
    first_sentence: int  # sentences are numbered through the file
    metadata: dict[str, str]


def list_documents(named_records: Iterable[tuple[str, DocumentRecord]]) -> list[CorpusDocument]:
    """Return the documents in the records of files, which come with their names."""
    records = list(named_records)
    headers = {
        name.rpartition("/")[0]: record.metadata for name, record in records if record.format_name == HEADER_FORMAT
    }
    documents = []
    for name, record in records:
        metadata = (headers.get(name.rpartition("/")[0]) or {}) | (record.metadata or {})
        if record.segments and not record.document_starts:
            documents.append(CorpusDocument(name, name, list(record.segments), 1, metadata))
        elif record.segments:
            documents += _assign_names(list(_split_record(name, record, metadata)))
    return documents


def _split_record(name: str, record: DocumentRecord, file_metadata: dict[str, str]) -> Iterator[CorpusDocument]:
    starts = deque(record.document_starts)
    open_elements: dict[str, dict[str, str]] = {}  # outermost first
    token_offset, sentence_number, segments = 0, 1, []
    for segment in record.segments:
        is_start = not token_offset
        while starts and starts[0][0] <= token_offset:
            _, element, attributes = starts.popleft()
            while element in open_elements:
                open_elements.popitem()
            open_elements[element], is_start = attributes, True
        if is_start:
            metadata, segments = dict(file_metadata), [segment]
            for attributes in open_elements.values():
                metadata |= attributes
            yield CorpusDocument(name, name, segments, sentence_number, metadata)
        else:
            segments.append(segment)
        token_offset += segment.token_count
        sentence_number += segment.sentence_count


def _assign_names(documents: list[CorpusDocument]) -> list[CorpusDocument]:
    """Name each of a file's several documents by its id. Its number replaces a missing id, or follows a repeat."""
    if len(documents) == 1:
        return documents
    ids = [document.metadata.get("id") or str(number) for number, document in enumerate(documents, 1)]
    counts = Counter(ids)
    return [
        document._replace(name=f"{document.name}#{id_}" + (f"#{number}" if counts[id_] > 1 else ""))
        for number, (document, id_) in enumerate(zip(documents, ids, strict=True), 1)
    ]


def select_documents(documents: list[CorpusDocument], where: Sequence[tuple[str, str]]) -> list[CorpusDocument]:
    """Return the documents that have, for each key in `where`, one of its values. A value may be a glob."""
    patterns_by_key = defaultdict(list)
    for key, pattern in where:
        patterns_by_key[_fold_case(key)].append(pattern)
    is_selected = [True] * len(documents)
    for key, patterns in patterns_by_key.items():
        values = [_get_value(document, key) for document in documents]
        value_counts = Counter(filter(None, values))
        if not value_counts:
            raise _create_key_error(key, documents)
        accepted_values = set()
        for pattern in patterns:
            if not (matches := {value for value in value_counts if _matches_value(value, pattern)}):
                listed = _format_values([value for value, _ in value_counts.most_common()])
                raise UsageError(f"--where {key}={pattern} selects no document; the values of `{key}` are {listed}")
            accepted_values |= matches
        is_selected = [flag and value in accepted_values for flag, value in zip(is_selected, values, strict=True)]
    if not any(is_selected):
        raise UsageError(f"no document has all of {', '.join(map('='.join, where))}")
    return [document for document, flag in zip(documents, is_selected, strict=True) if flag]


def _fold_case(text: str) -> str:
    return normalize("NFC", text).casefold()


def _get_value(document: CorpusDocument, key: str) -> str:
    values = (value for name, value in document.metadata.items() if _fold_case(name) == key)
    return next(values, document.name if key == "document" else "")


def _matches_value(value: str, pattern: str) -> bool:
    """Test `value` as a whole, and each item if it is a list such as `news; sport`. `1904.0` also counts as `1904`."""
    value, pattern = _fold_case(value), _fold_case(pattern)
    return any(
        item == pattern or fnmatchcase(item, pattern) for item in {value, value.removesuffix(".0"), *value.split("; ")}
    )


def _create_key_error(key: str, documents: list[CorpusDocument]) -> UsageError:
    keys = sorted({name for document in documents for name in document.metadata})
    hint = f"; the keys are {_format_values(keys)}" if keys else "; the corpus has no metadata: add a metadata.tsv"
    return UsageError(f"--where: no document has the key `{key}`{format_suggestion(key, keys) or hint}")


def _format_values(values: list[str]) -> str:
    return ", ".join(value[:60] for value in values[:_MAX_LISTED_VALUES]) + ", ..." * (len(values) > _MAX_LISTED_VALUES)
