"""Reading many small files as one, since a vectorized reader costs a millisecond or more for each call.

The files are joined with a sentinel sentence after each. The sentinels then delimit each file's tokens.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from valdsl.corpus.blocks import SEPARATOR, Block, DocumentStart, concatenate_blocks
from valdsl.corpus.readers.base import SENTINEL, BatchFormat
from valdsl.util.archives import HEAD_BYTES, SMALL_FILE_BYTES, Document, create_memory_document
from valdsl.util.errors import DataError

MAX_BATCH_BYTES = 15 << 20  # nearly fills the buffer of the XML reader


def read_small_file(document: Document) -> bytes | None:
    """Return the decompressed bytes of `document`, or None if there are more than `SMALL_FILE_BYTES`."""
    if len(document.head) < HEAD_BYTES:
        return document.head
    with document.open() as stream:
        data = stream.read(SMALL_FILE_BYTES + 1)
    return data if len(data) <= SMALL_FILE_BYTES else None


def read_small_siblings(document: Document, layers: Sequence[str]) -> dict[str, bytes] | None:
    """Return the bytes of each of `layers` that `document` has, or None if one is large or unreadable."""
    siblings = {}
    try:
        for layer in layers:
            if sibling := document.get_sibling(layer):
                if (data := read_small_file(sibling)) is None:
                    return None
                siblings[layer] = data
    except (DataError, OSError):  # reported when the document is read alone
        return None
    return siblings


def read_joined(batch_format: BatchFormat, bodies: Sequence[bytes | memoryview]) -> tuple[Block, list[int]] | None:
    """Return one block for all `bodies`, and the offset of each sentinel in it, or None if any body is invalid."""
    parts = (part for body in bodies for part in (body, batch_format.separator))
    data = b"".join([batch_format.prefix, *parts, batch_format.suffix])
    blocks: list[Block] = []
    document_starts: list[DocumentStart] = []
    try:
        for block in filter(len, batch_format.read(create_memory_document(data, {}))):
            offset = sum(map(len, blocks))
            document_starts += (start.shift_offset(offset) for start in block.document_starts)
            blocks.append(block)
        if not blocks:
            return None
        block = replace(concatenate_blocks(blocks), document_starts=document_starts)
        is_sentinel = pc.starts_with(block.records, SENTINEL + SEPARATOR).to_numpy(zero_copy_only=False)
        offsets = np.flatnonzero(is_sentinel[block.words])
        starts_sentence = np.append(block.starts_sentence, True)
        if len(offsets) != len(bodies) or not starts_sentence[[0, *offsets, *(offsets + 1)]].all():
            return None
        batch_format.check_documents(block, offsets)
    except DataError:
        return None
    return block, offsets.tolist()
