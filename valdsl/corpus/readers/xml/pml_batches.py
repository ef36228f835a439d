"""Small PML texts joined as one, with a layer for each of theirs. The ids of different texts may be equal."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.readers.base import SENTINEL
from valdsl.corpus.readers.xml.element_index import ElementIndex
from valdsl.corpus.readers.xml.fast_path import UNIQUE_NAME, slice_root
from valdsl.util.archives import Document, create_memory_document
from valdsl.util.arrays import IndexArray

_LAYER_END = b"\0"  # XML allows it nowhere
_ROOT_TAG_END = re.compile(rb"""(?:[ \t\r\n]+xmlns="http://[\w./]+")?>""")
SENTINEL_TEXT = _LAYER_END.join(
    [
        b"<trees><children><m.rf>m</m.rf><ord>1</ord></children></trees>",
        f'<m id="m"><form>{SENTINEL}</form></m>'.encode(),
        b"",
        b"",
    ]
)


def pack_layers(*layers: bytes) -> bytes | None:
    """Return the contents of the roots of the .a, .m and .w `layers` in one string, or None if a root is unusual."""
    contents: list[bytes | memoryview] = []
    for data in layers:
        root = None if _LAYER_END in data else slice_root(data)
        if not (root and (tag_end := _ROOT_TAG_END.match(root))):
            return None
        contents += (root[tag_end.end() :], _LAYER_END)
    return b"".join(contents)


def unpack_layers(batch: Document) -> Document:
    """Return one text for the concatenated results of `pack_layers`."""
    with batch.open() as stream:
        contents = stream.read().split(_LAYER_END)[:-1]
    name = UNIQUE_NAME.encode()

    def join_layer(index: int) -> bytes:
        # The outer names differ, so that a comment cannot span texts.
        texts = (
            b'<t%d><%b id="%d">%b</%b></t%d>' % (number, name, number, content, name, number)
            for number, content in enumerate(contents[index::3])
        )
        return b"".join([b"<texts>", *texts, b"</texts>"])

    return create_memory_document(join_layer(0), {"m": join_layer(1), "w": join_layer(2)})


def qualify_ids(layer: ElementIndex, elements: IndexArray, ids: pa.StringArray) -> pa.StringArray:
    """Prefix each of `ids` with the number of the text that has its element, if `layer` is from a batch."""
    if not len(texts := layer.find_elements(UNIQUE_NAME)):
        return ids
    return pc.binary_join_element_wise(
        layer.get_ids(texts).take(np.searchsorted(texts, elements, "right") - 1), ids, " "
    )
