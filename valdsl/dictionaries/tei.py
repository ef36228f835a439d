"""Entries as TEI Lex-0. A schema is a `sense`, and an idiom a nested `entry`."""

import re
from functools import lru_cache
from html import escape
from typing import TextIO

from valdsl.dictionaries.base import DictionaryFormat, ExportSource
from valdsl.dictionaries.schemata import Article, Schema, Segment

_INVALID_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HEADER = """\
<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0" type="lex-0">
<teiHeader>
  <fileDesc>
    <titleStmt><title>A valence dictionary learned by valdsl</title></titleStmt>
    <publicationStmt>
      <publisher/>
      <availability status="unknown"><p>Examples are quoted from a corpus, whose licence applies.</p></availability>
    </publicationStmt>
    <sourceDesc><listBibl type="corpora"><bibl>The corpus of the run.</bibl></listBibl></sourceDesc>
  </fileDesc>
  <profileDesc><langUsage><language ident="{language}" role="objectLanguage"/></langUsage></profileDesc>
</teiHeader>
<text><body>
"""


def write_entries(out: TextIO, source: ExportSource) -> None:
    """Write one entry a line. Formatting text is faster than building and serializing a tree."""
    language = source.get_language()
    out.write(_HEADER.format(language=language))
    number = 0
    for number, article in enumerate(source.iterate_articles(), 1):
        out.write(_INVALID_CHARACTER.sub("\ufffd", _format_article(article, f"e{number}", language)) + "\n")
    if number == 0:  # the Lex-0 schema forbids an empty `body`
        out.write("<p>The dictionary has no entries.</p>\n")
    out.write("</body></text>\n</TEI>\n")


def _format_article(article: Article, identifier: str, language: str) -> str:
    def format_entry(attributes: str, headword: str, content: str) -> str:
        form = f'<form type="lemma"><orth>{_escape_text(headword)}</orth></form>'
        return f'<entry {attributes} xml:lang="{language}">{form}{content}</entry>'

    aspects = "".join(f'<gram type="aspect">{_escape_text(aspect)}</gram>' for aspect in article.entry.aspects)
    parts = [aspects and f"<gramGrp>{aspects}</gramGrp>"]
    for schema in article.entry.schemata:
        sense_id = f"{identifier}.{schema.index}"
        sense = _format_sense(sense_id, schema, article)
        if schema.idiom:
            forms = (item.form for position in schema.positions for item in position.alternatives if item.form)
            headword = " ".join([article.entry.verb, *forms])
            sense = format_entry(f'type="relatedEntry" xml:id="{sense_id}.idiom"', headword, sense)
        parts.append(sense)
    parts += (f"<note>{_escape_text(f'{item}: {text}')}</note>" for item, text in article.notes)
    return format_entry(f'xml:id="{identifier}"', article.entry.verb, "".join(parts))


def _format_sense(identifier: str, schema: Schema, article: Article) -> str:
    certainty = "high" if schema.decided_by == "user" else "unknown"
    collocates = "".join(
        f'<gram type="collocate" n={_quote_attribute(item.label)}>{_escape_text(filler.lemma)}</gram>'
        for position in schema.positions
        for item in position.alternatives
        for filler in article.list_fillers(position, item)
    )
    citations = "".join(
        f'<cit type="example"><quote>{"".join(map(_format_segment, sentence))}</quote></cit>'
        for sentence in article.examples.get(schema.index, ())
    )
    return (
        f'<sense cert="{certainty}" xml:id="{identifier}">'
        f'<gramGrp><gram type="valency">{_escape_text(schema.text)}</gram>{collocates}</gramGrp>'
        f'<usg type="frequency">{schema.count:.0f}</usg>{citations}</sense>'
    )


def _format_segment(segment: Segment) -> str:
    text, label, is_verb = segment
    if is_verb:
        return f'<ref type="oRef">{_escape_text(text)}</ref>'
    return (
        f'<seg type="argument" n={_quote_attribute(label)}>{_escape_text(text)}</seg>' if label else _escape_text(text)
    )


def _escape_text(text: str) -> str:
    return escape(text, quote=False).replace("\r", "&#13;")


@lru_cache(4096)
def _quote_attribute(value: str) -> str:
    from xml.sax.saxutils import quoteattr  # slow to import

    return quoteattr(value)


FORMAT = DictionaryFormat("tei", write=write_entries)
