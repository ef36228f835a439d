"""The morphosyntactic layer of the National Corpus of Polish's TEI."""

import re

from valdsl.corpus.readers.xml.fast_path import ANONYMOUS, create_xml_reader
from valdsl.corpus.readers.xml.markup import Markup

_START_TAG = re.compile(rb'<seg corresp="[\w.#-]*" xml:id="[\w.-]*">')
_ID_STEM = re.compile(rb'xml:id="([a-z]+_\d[\d.]*)\.\d+-lex"')
_OFFSETS = re.compile(rb" \[\d+,\d+\] -->")
_REFERENCE, _COMMENT = b"&!"


def _anonymize_token(token: bytes) -> bytes:
    """Remove the token's id, rename its readings' ids, and blank the offsets in its comment."""
    if _REFERENCE in token or ANONYMOUS[0] in token:  # a single byte is the fastest search
        return token
    if start := _START_TAG.match(token):
        token = b"<seg>" + token[start.end() :]
    if stem := _ID_STEM.search(token):
        token = token.replace(stem[1], ANONYMOUS)
    return _OFFSETS.sub(ANONYMOUS + b"-->", token) if _COMMENT in token else token


MARKUP = Markup(
    token_names=("seg",),
    boundary_names=("s", "p", "u", "ab"),
    no_space_name=None,
    sentence_pattern=re.compile(rb"(?=<s[\s>])"),
    token_xslt="""
        <variable name="features" select="fs/f"/>
        <variable name="choices" select="$features[@name = 'disamb']/fs/f/@fVal"/>
        <value-of select="number($features[@name = 'nps']/binary/@value = 'true')"/>
        <value-of select="normalize-space($features[@name = 'orth'])"/>&F;&F;
        <variable name="lexemes" select="$features[@name = 'interps']/descendant::fs"/>
        <for-each select="$lexemes">
          <variable name="base" select="normalize-space(f[@name = 'base'])"/>
          <variable name="class" select="normalize-space(f[@name = 'ctag']/symbol/@value)"/>
          <variable name="values" select="f[@name = 'msd']/descendant::symbol"/>
          <for-each select="$values">
            &F;<value-of select="$base"/>
            &F;<value-of select="$class"/><if test="@value != ''">:<value-of select="normalize-space(@value)"/></if>
            &F;<if test="concat('#', @xml:id) = $choices">1</if>
          </for-each>
          <if test="not($values)">
            &F;<value-of select="$base"/>&F;<value-of select="$class"/>
            &F;<if test="concat('#', @xml:id) = $choices">1</if>
          </if>
        </for-each>
        <if test="not($lexemes)">&F;&F;&F;</if>
    """,
    anonymize=_anonymize_token,
)
READER = create_xml_reader(MARKUP)
