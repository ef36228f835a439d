"""Language-independent preprocessing of plain text: character normalization, line wrapping and paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from unicodedata import normalize

WordTest = Callable[[str], bool]  # whether the analyzer's dictionary has the word

PARAGRAPH_BREAK = ""  # a pseudo-word in the output of `split_words`
_MAX_LINE_WIDTH = 200  # characters; longer lines are not wrapped
_FINAL_PUNCTUATION = tuple('.!?…:;"”»')

_INVISIBLE = "\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_CONTROL = "\x00-\x08\x0e-\x1b\x7f\ufffd"
_LIGATURES = "\ufb00-\ufb06"
# NFKC applies to these only: on the whole text it would also rewrite `…` and `½`, and turn accents into spaces.
_GLYPH_VARIANTS = f"{_LIGATURES}\u0132\u0133\u017f\u2024\u2160-\u217f\ufe50-\ufe6b\uff01-\uffee\U0001d400-\U0001d7ff"
_HYPHENS = "\u2010\u2011"
_SUPERSCRIPTS = "\xb9\xb2\xb3\u2070\u2074-\u2079"

_AFFECTED_CHARACTER = re.compile(f"[\f{_INVISIBLE}{_CONTROL}{_GLYPH_VARIANTS}{_HYPHENS}{_SUPERSCRIPTS}]")
_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("\n\f", "\n"),  # a page break is not a paragraph break
        ("\xad[ \t]{0,9}\n", "-\n"),
        (f"[{_INVISIBLE}]", ""),
        (f"[{_CONTROL}]", " "),
        (f"[{_HYPHENS}]", "-"),
        (f'(?:(?<=[^\\W\\d]{{3}})|(?<=[.,;:!?"”»]))[{_SUPERSCRIPTS}]+', ""),  # footnote marks, but not `km²`
    )
]
_SPLIT_AT_LIGATURE = re.compile(f"\\b(\\w*[{_LIGATURES}]) (?=(\\w+))")
_GLYPH_VARIANT = re.compile(f"[{_GLYPH_VARIANTS}]+")


def replace_compatibility_characters(text: str, is_word: WordTest) -> str:
    """Replace the ligatures, invisible characters and similar artifacts that PDF extraction leaves in `text`."""
    if not _AFFECTED_CHARACTER.search(text):
        return text
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    text = _SPLIT_AT_LIGATURE.sub(partial(_join_at_ligature, is_word), text)
    return _GLYPH_VARIANT.sub(lambda match: normalize("NFKC", match[0]), text)


def _join_at_ligature(is_word: WordTest, match: re.Match[str]) -> str:
    """Drop the space after a ligature if it splits one word."""
    left, right = (normalize("NFKC", part) for part in match.groups())
    return match[1] if is_word(left + right) and not (is_word(left) and is_word(right)) else match[0]


def detect_line_width(head: str) -> int:
    """Return the wrap width of a text that starts with `head`, or 0 if each line is a paragraph or a sentence."""
    lines = [line.strip() for line in head.splitlines()]
    pairs = [(line, next_line) for line, next_line in pairwise(lines) if line and next_line]
    lengths = sorted(len(line) for line, _ in pairs)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    is_wrapped = 4 * sum(_continues_sentence(*pair) for pair in pairs) > len(pairs)
    return width if is_wrapped and width <= _MAX_LINE_WIDTH else 0


def _continues_sentence(line: str, next_line: str) -> bool:
    return next_line[0].islower() and not line.endswith(_FINAL_PUNCTUATION)


def split_words(chunks: Iterable[str], line_width: int, is_word: WordTest) -> Iterator[list[str]]:
    """Yield each line's space-delimited words and paragraph breaks. Words hyphenated at a line end are joined."""
    pending_words: list[str] = []
    pending_length = 0  # characters in the line of `pending_words`
    for line, is_continuation in _split_lines(chunks):
        words = line.split()
        if is_continuation:
            if words:
                yield pending_words
                pending_words, pending_length = words, pending_length + len(line)
            continue
        if pending_words and words:
            last, first = pending_words[-1], words[0]
            if line_width:
                is_wrapped = pending_length > line_width / 2 or not first[0].isupper()
            else:
                is_wrapped = _continues_sentence(last, first)
            if not is_wrapped:
                pending_words.append(PARAGRAPH_BREAK)
            elif last.endswith("-") and last[-2:-1].isalpha() and first[0].islower():
                pending_words.pop()
                words[0] = last[:-1] + first if is_word(last[:-1] + first) else last + first
        yield pending_words if words else [*pending_words, PARAGRAPH_BREAK]
        pending_words, pending_length = words, len(line.strip())
    yield pending_words


def _split_lines(chunks: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it continues a line that the previous chunk left incomplete."""
    is_continuation = False
    for chunk in chunks:
        for line in chunk.splitlines():
            yield line, is_continuation
            is_continuation = False
        is_continuation = not chunk.endswith("\n")
