"""TEI with `<w>` and `<pc>`, as in ELTeC and ParlaMint.

Editorial markup, text between tokens and dependency links need the streaming parser of this module.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from valdsl.corpus.blocks import MAX_SENTENCE_TOKENS, SEPARATOR, Block, find_cycles
from valdsl.corpus.readers.xml.fast_path import create_xml_reader
from valdsl.corpus.readers.xml.headers import read_header
from valdsl.corpus.readers.xml.markup import (
    CHUNK_BYTES,
    BlockFactory,
    Markup,
    check_token_size,
    create_pull_parser,
    feed_parser,
    get_local_name,
    prune_tree,
)
from valdsl.util.arrays import dictionary_encode
from valdsl.util.errors import DataError

ROOTS = ("TEI", "teiCorpus", "TEI.2")
_BOUNDARIES = ("s", "p", "u", "ab", "div", "head", "sp", "speaker", "item", "cell", "body", "text", *ROOTS)
# Elements whose content is not part of the running text.
_EXCLUDED = frozenset(
    ("teiHeader", "note", "del", "surplus", "fw", "metamark", "gap", "desc", "figDesc", "witDetail", "wit", "index")
)
# Elements whose children are alternative versions of one span.
_ALTERNATIVES = frozenset(("choice", "app", "rdgGrp"))
_LINK_GROUP = "linkGrp"
_PREFERRED = frozenset(("corr", "reg", "expan", "lem"))
_MILESTONES = frozenset(("lb", "pb", "cb"))
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_ATTRIBUTES = ("lemma", "msd", "pos", "norm", "join")  # all that `Markup.token_xslt` reads
_SYNTACTIC_TYPE = re.compile("(?i)syn|dep")
_BARE_TOKEN = re.compile(r"(\w[\w\u0300-\u036f]*(?:[-'’]\w+)*)|\.{3}|\S")
_MAX_PENDING_ITEMS = 10 * MAX_SENTENCE_TOKENS
_MAX_CACHED_TYPES = 200_000
_TokenType = tuple[Any, ...]  # the element's name, its text, and the values of _ATTRIBUTES


def _build_name_pattern(*names: str) -> bytes:
    return rb"(?:[\w.-]+:)?(?:%s)(?=[\s/>])" % "|".join(map(re.escape, sorted(names))).encode()


_EDITORIAL_NAME = _build_name_pattern(*_EXCLUDED, *_ALTERNATIVES, _LINK_GROUP)
_INERT_TAGS = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|<(?!/?%s|!-|!\[)[^<>]*+>)*+" % _EDITORIAL_NAME)
_EDITORIAL_TAG = re.compile(rb"<(/?)%s[^<>]*?(/?)>" % _EDITORIAL_NAME)
_BOUNDARY_TAG = re.compile(rb"</?%s[^<>]*>" % _build_name_pattern(*_BOUNDARIES))
_COMMENT_OR_INSTRUCTION = re.compile(rb"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL)


def _is_inert_gap(gap: bytes) -> bool:
    """Return whether `gap` has no text or editorial markup in a sentence with tokens, and closes all such markup."""
    if _INERT_TAGS.fullmatch(gap):
        return True
    if b"<![CDATA[" in gap:
        return False
    gap = _COMMENT_OR_INSTRUCTION.sub(b"", gap)
    spans = _BOUNDARY_TAG.split(gap)
    depth = sum(-1 if is_end else not is_empty for is_end, is_empty in _EDITORIAL_TAG.findall(gap))
    return depth == 0 and all(_INERT_TAGS.fullmatch(span) for span in (spans[0], spans[-1]))


class _Token(NamedTuple):
    type: _TokenType
    id: str | None


class _Links(NamedTuple):
    is_ud: bool
    line: int
    heads: dict[str | None, tuple[str, str]]  # for a dependent's id: its head's id and its relation


class _Marker(Enum):
    BOUNDARY = 1
    NO_BREAK = 2


_Item = _Token | _Links | _Marker | str


class _Branch(NamedTuple):
    name: str
    items: list[_Item]


def _read_stream(stream: IO[bytes], markup: Markup) -> Iterator[Block]:
    parser = create_pull_parser(("start", "end"), remove_pis=True)
    flattener, writer = _Flattener(markup), _SentenceWriter(markup)
    root, token_bytes = None, 0
    while True:
        data = stream.read(CHUNK_BYTES)
        for event, element in feed_parser(parser, data):
            root = element if root is None else root
            flattener.handle_event(event == "start", element)
        writer.add_items(flattener.take_items())
        if not data:
            writer.flush_span()
        yield from writer.take_blocks()
        if not data:
            return
        token_bytes = token_bytes + len(data) if flattener.token_depth else 0
        check_token_size(token_bytes)
        prune_tree(root, (*markup.token_names, _LINK_GROUP))


class _Flattener:
    """Converts parser events to a flat list of items, with one version of each editorial alternative."""

    def __init__(self, markup: Markup) -> None:
        self.token_depth = 0
        self._markup = markup
        self._names: dict[str, str] = {}
        self._open_names = [""]
        self._buffers: list[list[Any]] = [[]]  # one more for each open element that rewrites its content
        self._buffered = {*markup.token_names, *_EXCLUDED, *_ALTERNATIVES, _LINK_GROUP}
        self._previous: tuple[bool, Any] | None = None

    def take_items(self) -> list[_Item]:
        items, self._buffers[0] = self._buffers[0], []
        return items

    def handle_event(self, is_start: bool, element: Any) -> None:
        if (name := self._names.get(element.tag)) is None:
            name = self._names[element.tag] = get_local_name(element)
        if name == "link":  # read with its group
            return
        if self._previous:  # the text after the previous tag is complete now
            was_start, previous = self._previous
            if text := previous.text if was_start else previous.tail:
                self._buffers[-1].append(text)
        self._previous = is_start, element
        if is_start:
            self._open_element(name, element)
        else:
            self._close_element(name, element)

    def _open_element(self, name: str, element: Any) -> None:
        if self._open_names[-1] in _ALTERNATIVES:
            self._buffers.append([])
        self._open_names.append(name)
        if name in self._buffered:
            self._buffers.append([])
            self.token_depth += name in self._markup.token_names
        elif name in _MILESTONES:
            is_joined = element.get("break", "no" if self.token_depth else "yes") == "no"
            self._buffers[-1].append(_Marker.NO_BREAK if is_joined else " ")
        elif name in self._markup.boundary_names and not self.token_depth:
            self._buffers[-1].append(_Marker.BOUNDARY)

    def _close_element(self, name: str, element: Any) -> None:
        buffers = self._buffers
        self._open_names.pop()
        if name in self._buffered:
            content = buffers.pop()
            if name in self._markup.token_names:
                self.token_depth -= 1
                buffers[-1] += _build_tokens(name, element, content)
            elif name in _ALTERNATIVES:
                buffers[-1] += _select_branch([item for item in content if isinstance(item, _Branch)])
            elif name == _LINK_GROUP and _SYNTACTIC_TYPE.search(element.get("type", "")):
                buffers[-1].append(_parse_links(element))
        elif name in self._markup.boundary_names and not self.token_depth:
            buffers[-1].append(_Marker.BOUNDARY)
        if self._open_names[-1] in _ALTERNATIVES:
            content = buffers.pop()
            if name not in _EXCLUDED:
                buffers[-1].append(_Branch(name, content))


def _select_branch(branches: list[_Branch]) -> list[_Item]:
    """Prefer a branch with tokens, then the editor's version, then the first. An empty `corr` is an omission."""

    def rank_branch(branch: _Branch) -> tuple[bool, bool]:
        is_preferred = branch.name in _PREFERRED
        is_omission = is_preferred and not any(isinstance(item, str) and item.strip() for item in branch.items)
        return is_omission or any(isinstance(item, _Token) for item in branch.items), is_preferred

    return max(branches, key=rank_branch).items if branches else []


def _build_tokens(name: str, element: Any, content: list[Any]) -> list[_Token]:
    """Return the element's token, or its inner tokens if they carry the annotation, as in a contraction."""
    values = tuple(map(element.get, _ATTRIBUTES))
    if len(content) == 1 and isinstance(content[0], str):
        return [_Token((name, content[0], *values), element.get(_ID))]
    inner = [item for item in content if isinstance(item, _Token)]
    if inner and (not any(values[:3]) or any(token.type[0] == "w" and any(token.type[2:5]) for token in inner)):
        return inner
    text = _join_text([item.type[1] if isinstance(item, _Token) else item for item in content], values[0] or "")
    return [_Token((name, text, *values), element.get(_ID))] if text.strip() or not len(element) or values[3] else []


def _join_text(items: list[Any], lemma: str = "") -> str:
    """Remove the white space around each NO_BREAK, and the hyphen before it unless `lemma` has one."""
    parts = "".join(SEPARATOR if item is _Marker.NO_BREAK else item for item in items if not isinstance(item, _Links))
    *broken, last = (part.strip() for part in parts.split(SEPARATOR))
    return "".join(part.rstrip("\xad" if "-" in lemma else "\xad-¬") for part in broken) + last


def _parse_links(group: Any) -> _Links:
    is_ud = group.get("type", "").upper().startswith("UD")
    is_head_last = group.get("targFunc", "").split()[1:] == ["head"]
    heads: dict[str | None, tuple[str, str]] = {}
    for link in group.iterchildren("{*}link"):
        targets = link.get("target", "").replace("#", "").split()
        if len(targets) != 2:
            raise DataError("a dependency link's `target` must name a head and a dependent", line=link.sourceline)
        label = link.get("ana") or link.get("type", "")
        relation = label.partition(":")[2] or label.lstrip("#")
        heads[targets[not is_head_last]] = targets[is_head_last], relation.replace("_", ":") if is_ud else relation
    return _Links(is_ud, group.sourceline, heads)


class _SentenceWriter:
    """Converts items to blocks. A span is the items between two boundaries."""

    def __init__(self, markup: Markup) -> None:
        self._markup, self._factory = markup, BlockFactory()
        self._line_cache: dict[_TokenType, bytes] = {}
        self._span: list[_Item] = []
        self._is_continued = False  # the start of this span has been flushed
        self._rows: list[tuple[_TokenType, bool, int, str, int]] = []  # type, starts sentence, head, relation, line

    def add_items(self, items: list[_Item]) -> None:
        for item in items:
            if item is _Marker.BOUNDARY:
                self.flush_span()
                self._is_continued = False
            else:
                self._span.append(item)
        if len(self._span) > _MAX_PENDING_ITEMS:
            self.flush_span()

    def flush_span(self) -> None:
        span, self._span = self._span, []
        if not (self._is_continued or any(isinstance(item, _Token) for item in span)):
            return  # unannotated text, such as a heading
        tokens = list(_tokenize_span(span))
        groups = [item for item in span if isinstance(item, _Links) and item.heads]
        links = max(groups, key=lambda group: group.is_ud, default=None)
        if links and (self._is_continued or len(tokens) > MAX_SENTENCE_TOKENS):
            raise DataError(f"a tree has more than {MAX_SENTENCE_TOKENS} tokens", line=links.line)
        edges = _resolve_links(tokens, links) if links else [(-1, "")] * len(tokens)
        line = links.line if links else 0
        for token, (head, relation) in zip(tokens, edges, strict=True):
            self._rows.append((token.type, not self._is_continued, head, relation, line))
            self._is_continued = True

    def take_blocks(self) -> Iterator[Block]:
        if not self._rows:
            return
        types, starts_sentence, heads, relations, lines = zip(*self._rows, strict=True)
        self._rows = []
        count = len(types)
        words = np.arange(count, dtype=np.int32)
        block = self._factory.create_block(
            self._decode_types(types), words, np.zeros(count, np.bool_), np.array(starts_sentence)
        )
        block = replace(block, heads=np.array(heads, np.int32))
        if (is_cyclic := find_cycles(block.heads, block.starts_sentence)).any():
            raise DataError("the dependency links form a cycle", line=lines[np.argmax(is_cyclic)])
        fields = pc.split_pattern(block.records, SEPARATOR, max_splits=2)  # form, empty relation, the rest
        form, tail = pc.list_element(fields, 0), pc.list_element(fields, 2)
        records, words = dictionary_encode(pc.binary_join_element_wise(form, pa.array(relations), tail, SEPARATOR))
        yield replace(block, records=records, words=words)

    def _decode_types(self, types: tuple[_TokenType, ...]) -> list[bytes]:
        if len(self._line_cache) > _MAX_CACHED_TYPES:
            self._line_cache.clear()
        missing_types = list(set(types).difference(self._line_cache))
        parent = etree.Element("tokens")
        for name, text, *values in missing_types:
            attributes = {key: value for key, value in zip(_ATTRIBUTES, values, strict=True) if value is not None}
            etree.SubElement(parent, name, attributes).text = text
        self._line_cache.update(zip(missing_types, self._markup.decode_tokens(parent), strict=True))
        return list(map(self._line_cache.__getitem__, types))


def _tokenize_span(span: list[_Item]) -> Iterator[_Token]:
    """Yield the tokens of `span`. Text between tokens becomes punctuation and unanalyzed words."""
    pending: list[_Item] = []
    for item in (*span, None):
        if item is not None and not isinstance(item, _Token):
            pending.append(item)
            continue
        if pending and not (len(pending) == 1 and isinstance(pending[0], str) and pending[0].isspace()):
            for match in _BARE_TOKEN.finditer(_join_text(pending)):
                yield _Token(("w" if match[1] else "pc", match[0], *[None] * len(_ATTRIBUTES)), None)
        pending = []
        if item:
            yield item


def _resolve_links(tokens: list[_Token], links: _Links) -> list[tuple[int, str]]:
    """Return each token's head number and relation. A token with no link, or an excluded head, is a root."""
    numbers = {token.id: number for number, token in enumerate(tokens, 1)}
    edges = []
    for token in tokens:
        head, relation = links.heads.get(token.id, ("", ""))
        if head and head not in numbers and head not in links.heads and links.is_ud and relation != "root":
            raise DataError(f"the head `{head[:80]}` is not a token of the sentence", line=links.line)
        edges.append((numbers.get(head, 0), relation))
    return edges


# Files with no `join` lose their spacing, so closing punctuation gets no space before it. An `msd` of UD
# features becomes a CoNLL-U tag. With positional tags, punctuation has no `msd`, and gets `interp`.
# A lower-case `pos` is the class of a positional tag, and is prepended to an `msd` that lacks it.
MARKUP = Markup(
    token_names=("w", "pc"),
    boundary_names=_BOUNDARIES,
    no_space_name=None,
    sentence_pattern=re.compile(rb"(?=<s[\s>])"),
    token_xslt="""
        <variable name="text" select="normalize-space()"/>
        <variable name="msd" select="normalize-space(@msd)"/>
        <variable name="closing" select="self::pc and not(@join = 'no') and $text and contains('...,;:!?)]…”', $text)"/>
        <value-of select="(@join = 'left' or @join = 'both' or $closing) + 2 * (@join = 'right' or @join = 'both')"/>
        <value-of select="$text"/><if test="not($text)"><value-of select="normalize-space(@norm)"/></if>&F;&F;
        &F;<value-of select="normalize-space(@lemma)"/><if test="self::pc[not(@lemma)]"><value-of select="$text"/></if>
        &F;
        <choose>
          <when test="contains($msd, '=')"><choose>
            <when test="starts-with($msd, 'UPosTag=')">
              <text>&#9;</text><value-of select="substring-before(concat(substring($msd, 9), '|'), '|')"/>
              <text>&#9;</text><value-of select="substring-after($msd, '|')"/>
            </when>
            <otherwise>
              <text>&#9;</text><value-of select="normalize-space(@pos)"/><text>&#9;</text><value-of select="$msd"/>
            </otherwise>
          </choose></when>
          <when test="$msd">
            <if test="contains('abcdefghijklmnopqrstuvwxyz', substring(@pos, 1, 1)) and @pos != ''
                      and not(starts-with(concat($msd, ':'), concat(@pos, ':')))">
              <value-of select="concat(normalize-space(@pos), ':')"/>
            </if>
            <value-of select="$msd"/>
          </when>
          <when test="self::pc">interp</when>
          <otherwise><value-of select="normalize-space(@pos)"/></otherwise>
        </choose>
        &F;<if test="self::pc or @lemma or @msd or @pos">1</if>
    """,
    is_inert_gap=_is_inert_gap,
    read_stream=_read_stream,
    sentinel_template="<s><w>{}</w></s>",
)
READER = create_xml_reader(MARKUP)._replace(read_metadata=read_header)
