"""Parse rule text. What Lark makes of a shipped file is cached, since loading and running it is slow."""

import hashlib
import marshal
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from valdsl.dsl.nodes import GRAMMAR_PATH, Node, Source
from valdsl.util.resources import load_or_compile


def parse_text(name: str, text: str, start: str = "start", *, is_cached: bool = False) -> Node:
    source = Source(name, unicodedata.normalize("NFC", text))

    def parse_source() -> Any:
        from valdsl.dsl import lark_parser

        return lark_parser.parse_source(source, start)

    return Node(_load_cached(f"{start} {text}", parse_source) if is_cached else parse_source(), source)


@cache
def get_keywords() -> frozenset[str]:
    """Return the words that end a pattern, and so cannot name a test or a phrase."""

    def find_keywords() -> frozenset[str]:
        from valdsl.dsl import lark_parser

        return lark_parser.find_keywords()

    return frozenset(_load_cached("keywords", find_keywords))


def _load_cached(key: str, compute_value: Callable[[], Any]) -> Any:
    digest = hashlib.sha256(_read_parser_sources() + f"{marshal.version} {key}".encode()).hexdigest()
    return marshal.loads(load_or_compile(f"vrules-{digest[:32]}.parsed", lambda: marshal.dumps(compute_value())))


@cache
def _read_parser_sources() -> bytes:
    return GRAMMAR_PATH.read_bytes() + Path(__file__).with_name("lark_parser.py").read_bytes()


def parse_string(node: Node) -> str:
    """Return the value of a word, or of a string without its quotes."""
    text = node.text
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text.startswith('"') else text
