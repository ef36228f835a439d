"""IPI PAN's XCES, and CCL, which differs only in the elements around tokens."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.blocks import CHOSEN
from valdsl.corpus.readers.table import normalize_records
from valdsl.corpus.readers.xml.fast_path import create_xml_reader
from valdsl.corpus.readers.xml.markup import Markup
from valdsl.util.arrays import BoolArray, copy_spans, join_runs

ROOTS = ("cesAna", "chunkList")
_VALUE = r"[^\x00-\x20<>&\xef]*"  # no white space, reference or invalid character; U+FFFE starts with EF
_SPACE = r"[ \t\r\n]*"
_CANONICAL_LEX = _SPACE.join(["", '<lex( disamb="1")?>', f"<base>{_VALUE}</base>", f"<ctag>{_VALUE}</ctag>", "</lex>"])
_CANONICAL_TOKEN = f"^<tok>{_SPACE}<orth>{_VALUE}</orth>({_CANONICAL_LEX})+{_SPACE}</tok>$"


def _decode_canonical(tokens: pa.Array) -> tuple[BoolArray, pa.Array]:
    """Decode the tokens in the usual layout as `token_xslt` does. This is faster than lxml.

    The bytes of the tags next to each value are overwritten with the separators of the line, and copied with the value.
    """
    is_canonical = pc.match_substring_regex(tokens, _CANONICAL_TOKEN).to_numpy(zero_copy_only=False)
    if not is_canonical.any():
        return is_canonical, tokens[:0]
    _, offsets, text = tokens.filter(is_canonical).buffers()
    data = np.frombuffer(text, np.uint8, np.frombuffer(offsets, np.int32)[is_canonical.sum()])
    tags = np.flatnonzero(data == ord("<"))
    initials = data[1:].take(tags)
    value_tags = np.flatnonzero((initials == ord("o")) | (initials == ord("b")) | (initials == ord("c")))
    is_orth, is_ctag = initials[value_tags] == ord("o"), initials[value_tags] == ord("c")
    starts, stops = tags[value_tags] + len("<orth"), tags[value_tags + 1]  # `base` and `ctag` are as long
    is_chosen = is_ctag & (data[len("<lex") :].take(tags[value_tags - 3], mode="clip") == ord(" "))
    data[starts], data[stops], data[stops + 1] = is_orth * ord("0"), 0, is_chosen * ord(CHOSEN)
    values = copy_spans(data, starts, stops + 2 * is_orth + is_ctag + is_chosen)
    lines = join_runs(values, np.flatnonzero(np.append(is_orth, True)))
    try:
        lines.validate(full=True)
    except pa.ArrowInvalid:  # not UTF-8; lxml reports the line
        return np.zeros_like(is_canonical), tokens[:0]
    return is_canonical, normalize_records(lines).view(pa.binary())


MARKUP = Markup(
    token_names=("tok",),
    boundary_names=("chunk", "sentence"),
    no_space_name="ns",
    sentence_pattern=re.compile(rb"""(?=<sentence[\s>]|<chunk\s[^<>]*type=["']s["'])"""),
    token_xslt="""
        <text>0</text><value-of select="normalize-space(orth)"/>&F;&F;
        <for-each select="lex">
          &F;<value-of select="normalize-space(base)"/>
          &F;<value-of select="normalize-space(ctag)"/>
          &F;<if test="@disamb = '1' or @disamb = 'true'">1</if>
        </for-each>
        <if test="not(lex)">&F;&F;&F;</if>
    """,
    decode_canonical=_decode_canonical,
    sentinel_template="<chunk><tok><orth>{}</orth></tok></chunk>",
)
READER = create_xml_reader(MARKUP)
