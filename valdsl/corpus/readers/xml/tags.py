"""The tags of an XML text as arrays, and a well-formedness check on them that is several times faster than lxml's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.readers.base import is_utf8
from valdsl.util.arrays import BYTE_MASKS, Array, BoolArray, ByteArray, IndexArray, view_slices, view_windows

MAX_DEPTH = 256  # as in libxml2
_KEY_BYTES = 8
_IS_NAME_END = np.isin(np.arange(256), list(b"/> \t\r\n"))
_MAX_TAG_BYTES, _MAX_TEXT_BYTES = 1 << 12, 1 << 23  # below libxml2's limits on a name and on a text
# A subset of XML's syntax. It has no prefix, no `xmlns`, no `]]>`, and no U+FFFE or U+FFFF, which start with EF BF.
_NAME = r"[A-Za-z][\w.-]*"
_CHARACTER = r"[^\x00-\x08\x0b\x0c\x0e-\x1f\xef<>&%s]|\xef[^\xbf]|&(?:lt|gt|amp|quot|apos);"
_ATTRIBUTE = r' [a-wyz][\w.-]+="(?:%s)*"' % (_CHARACTER % '"')
_TOKEN = "|".join([_CHARACTER % r"\]", f"<{_NAME}(?:{_ATTRIBUTE})* ?/?>", f"</{_NAME}>"])
_COMMON_SYNTAX = rf"^(?:\]?>|\]*(?:{_TOKEN}))*$"


class Tags:
    """The tags of `text` from the offset `start` up to its last `>`. Only `is_plain` ones have valid `depths`."""

    def __init__(self, text: bytes, start: int) -> None:
        self.data = data = np.frombuffer(text + bytes(_KEY_BYTES), np.uint8)
        self._windows = view_windows(data)
        starts, ends = _find_brackets(data[start : text.rfind(b">") + 1], start)
        self.starts, self.ends = starts, ends  # the offsets of `<` and `>`
        self.keys = self._windows[1:][starts]  # the bytes after `<`
        first_bytes = self.keys.astype(np.uint8)
        self.is_end, self.is_empty = first_bytes == ord("/"), data[:-1].take(ends - 1) == ord("/")
        changes = (~self.is_empty).view(np.int8) - 2 * self.is_end.view(np.int8)
        # That of the tag's element. An overflow passes through a depth that is out of range.
        self.depths = np.cumsum(changes, dtype=np.int16) - (changes > 0)
        has_valid_depths = len(starts) > 0 and 0 <= self.depths.min() <= self.depths.max() < MAX_DEPTH
        self.is_plain = bool(has_valid_depths and not ((first_bytes == ord("!")) | (first_bytes == ord("?"))).any())

    def sort_by_depth(self, tags: IndexArray) -> IndexArray:
        """Return the indices that stably sort `tags`."""
        return np.argsort(self.depths.take(tags).astype(np.uint8), kind="stable")

    def match_name(self, keys: Array, starts: IndexArray, name: str) -> IndexArray:
        """Return the indices of those start tags, given by their `keys` and `starts`, that are called `name`."""
        prefix = name.encode()[:_KEY_BYTES]
        indices = np.flatnonzero(keys & BYTE_MASKS[len(prefix)] == int.from_bytes(prefix, "little"))
        starts = starts.take(indices)
        is_match = _IS_NAME_END.take(self.data[len(name) + 1 :].take(starts, mode="clip"))
        for offset, byte in enumerate(name.encode()[_KEY_BYTES:], _KEY_BYTES + 1):
            is_match &= self.data.take(starts + offset, mode="clip") == byte
        return indices if is_match.all() else indices.compress(is_match)

    def match_text(self, offsets: IndexArray, text: bytes) -> BoolArray:
        """Return whether `text`, of at most 8 bytes, is at each of `offsets`."""
        is_match: BoolArray = self._windows[offsets] & BYTE_MASKS[len(text)] == int.from_bytes(text, "little")
        return is_match

    def has_common_syntax(self, stop: int) -> bool:
        """Return whether the text after the first tag, up to the offset `stop`, is UTF-8 in `_COMMON_SYNTAX`, and
        repeats no attribute in a tag."""
        start = int(self.ends[0]) + 1
        data, max_tag_bytes = self.data[start:stop], (self.ends - self.starts).max()
        if len(data) > _MAX_TEXT_BYTES or max_tag_bytes > _MAX_TAG_BYTES or not is_utf8(pa.py_buffer(data)):
            return False
        text = view_slices(data, np.array([0, len(data)]), pa.binary())
        if not pc.match_substring_regex(text, _COMMON_SYNTAX)[0].as_py():
            return False
        signs = np.flatnonzero(data == ord("=")) + start
        if (np.diff(signs) > max_tag_bytes).all():  # no tag has two attributes
            return True
        name_ends = self._windows[signs - 3].view(np.int64) & 0xFFFFFF  # names differ if their last three bytes do
        return bool(np.diff(np.sort(np.searchsorted(self.starts, signs) << 24 | name_ends, kind="stable")).all())

    def match_names(self, start_tags: IndexArray, end_tags: IndexArray) -> bool:
        """Return whether each of `start_tags` has the name of the one of `end_tags`, which has no white space."""
        firsts, seconds = self.starts.take(start_tags) + len("<"), self.starts.take(end_tags) + len("</")
        lengths = self.ends.take(end_tags) - seconds
        if not _IS_NAME_END.take(self.data.take(firsts + lengths, mode="clip")).all():
            return False
        differences, byte_count = self.keys.take(start_tags) ^ self.keys.take(end_tags) >> 8, _KEY_BYTES - 1
        while not (differences & BYTE_MASKS[: byte_count + 1].take(lengths, mode="clip")).any():
            if not len(longer := np.flatnonzero(lengths > byte_count)):
                return True
            firsts, seconds = firsts[longer] + byte_count, seconds[longer] + byte_count
            lengths = lengths[longer] - byte_count
            differences = self._windows[firsts] ^ self._windows[seconds]
        return False


def _find_brackets(data: ByteArray, offset: int) -> tuple[IndexArray, IndexArray]:
    """Return the index of each `<` in `data`, which ends with `>`, and that of the next `>`, both plus `offset`."""
    brackets = np.flatnonzero(data | 2 == ord(">"))  # the two characters differ in that bit
    is_start = data.take(brackets) == ord("<")
    if is_start[0::2].all() and not is_start[1::2].any():
        return brackets[0::2] + offset, brackets[1::2] + offset
    starts, ends = brackets.compress(is_start) + offset, brackets.compress(~is_start) + offset  # text may contain `>`
    return starts, ends.take(np.searchsorted(ends, starts))
