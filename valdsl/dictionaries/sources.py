"""Read and decode the text of a dictionary, verb list or decisions file."""

import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from valdsl.dictionaries.base import Source
from valdsl.util.archives import Document, create_document, is_office_file
from valdsl.util.errors import DataError
from valdsl.util.text import decode_text

MAX_BYTES = 100 << 20
WORKBOOK_ERROR = "this is a workbook; save the sheet as CSV in UTF-8"


def read_source(path: Path) -> Source:
    with open_document(path) as document:
        return decode_document(document, path)


@contextmanager
def open_document(path: Path) -> Iterator[Document]:
    """Yield the document at `path`. Any read error in the block becomes a DataError that names a file."""
    try:
        if path.is_fifo() or path.is_char_device():  # as from `--gold <(command)`; the archive reader must seek
            with path.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)
            yield Document("", path.name, lambda: io.BytesIO(data))
        else:
            yield create_document(path)
    except OSError as error:
        raise DataError(error.strerror or str(error), path) from None
    except DataError as error:
        raise DataError(error.cause, error.file or path, error.line) from None


def decode_document(document: Document, path: Path) -> Source:
    file = f"{path}{document.member}"
    if is_office_file(document.head):
        raise DataError(WORKBOOK_ERROR, file)
    with document.open() as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise DataError(f"larger than the limit of {MAX_BYTES >> 20} MB", file)
    text = decode_text(data, file).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").replace("\ufeff", "")
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", text):
        line = text.count("\n", 0, control.start()) + 1
        raise DataError(f"not plain text: it holds the control character U+{ord(control[0]):04X}", file, line)
    return Source(file, unicodedata.normalize("NFC", text))
