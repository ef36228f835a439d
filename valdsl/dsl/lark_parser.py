"""Parse rule text with Lark, and translate its exceptions to `RuleError`s."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from valdsl.dsl.nodes import GRAMMAR_PATH, MAX_DEPTH, NodeData, Source
from valdsl.util.errors import RuleError, SourceLocation, format_suggestion
from valdsl.util.resources import get_compile_cache_directory

_RULE_START = "rule a: b"
_TERMINAL_NAMES = {
    "NAME": "a name",
    "WORD": "a value",
    "STRING": 'a "string"',
    "REGEX": "a /regular expression/",
    "NUMBER": "a number",
    "PARAMETER": "a $parameter",
    "EQUALITY": "`=`, `!=`",
    "MATCHES": "`~`",
    "QUANTIFIER": "`every`, `some`, `chosen`",
}
# Keys are regular expressions for the line, with ▶ inserted at the error's column.
_COMMON_ERRORS = {
    r"cutoff.*▶[<>=]": "a cutoff is written with `>=`",
    r'▶analyzer\s*"': "start this statement at the beginning of a line",
    r"\w\s+▶\[": "a bracket that tests a phrase follows its name with no space; join other tests with `&`",
    r"\[[^\]]*=\s*\w+▶[-:.]\w": "a value with such signs in it needs double quotes",
}


@cache
def _get_parser() -> Lark:
    return Lark(
        GRAMMAR_PATH.read_text("utf-8"),
        parser="lalr",
        start=["start", "setting", "pattern"],
        propagate_positions=True,
        cache=str(get_compile_cache_directory() / "vrules.parser"),
    )


@cache
def find_keywords() -> frozenset[str]:
    parser: Any = _get_parser().parse_interactive(_RULE_START, start="start")
    parser.exhaust_lexer()
    return frozenset(word for name in parser.choices() if name.isupper() and (word := _get_literal(name)).isalpha())


def _get_literal(terminal: str) -> str:
    """Return the fixed text of `terminal`, or an empty string if it is a regular expression."""
    pattern = None if terminal == "$END" else _get_parser().get_terminal(terminal).pattern
    return pattern.value if pattern and pattern.type == "str" else ""


def parse_source(source: Source, start: str) -> NodeData:
    try:
        return _convert_tree(_get_parser().parse(source.text, start=start), source, 0)
    except UnexpectedInput as error:
        raise _create_syntax_error(error, source) from None


def _convert_tree(tree: Any, source: Source, depth: int) -> NodeData:
    if isinstance(tree, Token):
        return str(tree.type), tree.start_pos or 0, tree.end_pos or 0, tree.line or 1, tree.column or 1, []
    meta = tree.meta
    start, stop, line, column = (0, 0, 1, 1) if meta.empty else (meta.start_pos, meta.end_pos, meta.line, meta.column)
    if depth >= MAX_DEPTH:
        raise RuleError(f"this is nested more than {MAX_DEPTH} deep", source.get_location(line, column))
    children = [None if child is None else _convert_tree(child, source, depth + 1) for child in tree.children]
    return str(tree.data), start, stop, line, column, children


def _create_syntax_error(error: UnexpectedInput, source: Source) -> RuleError:
    location = source.get_location(max(error.line, 1), max(error.column, 1))
    for line_pattern, cause in _COMMON_ERRORS.items():
        if re.search(
            line_pattern, f"{location.line_text[: location.column - 1]}▶{location.line_text[location.column - 1 :]}"
        ):
            return RuleError(cause, location)
    if isinstance(error, UnexpectedCharacters):
        return RuleError(_describe_unexpected_character(error.char), location)
    assert isinstance(error, UnexpectedToken)
    expected = error.accepts or error.expected
    if keyword_error := _find_misspelled_keyword(location):
        return keyword_error
    if error.token.type == "$END":
        cause = "the text ends too early"
    elif error.token in find_keywords() and "NAME" in expected:
        cause = f"`{error.token}` is a keyword, and cannot stand here"
    else:
        cause = f"`{error.token}` cannot stand here"
    words = [word for name in expected if (word := _get_literal(name)).isalpha()]
    if error.token.isalpha() and error.token not in find_keywords() and (hint := format_suggestion(error.token, words)):
        return RuleError(cause + hint, location)
    alternatives = sorted(
        filter(None, (_TERMINAL_NAMES.get(name) or _quote_literal(_get_literal(name)) for name in expected))
    )
    return RuleError(
        cause + (f"; expected {' or '.join(alternatives)}" if 0 < len(alternatives) <= 8 else ""), location
    )


def _quote_literal(text: str) -> str:
    return text and f"`{text}`"


def _describe_unexpected_character(character: str) -> str:
    if character in "„“”‘’'«»":
        return 'strings take straight double quotes: "…"'
    if character in '"/':
        return f"this `{character}` is not closed on its line"
    return f"`{character}` cannot stand here"


def _find_misspelled_keyword(location: SourceLocation) -> RuleError | None:
    """A misspelled keyword parses as a name in the preceding pattern, so the parser fails only at a later token."""
    first_word = re.match(r"\s*([^\W\d]{3,})\s+[\w\"]", location.line_text)
    if not first_word or first_word[1] in find_keywords() or first_word[1] in ("attribute", "class", "read"):
        return None
    hint = format_suggestion(first_word[1], find_keywords(), cutoff=0.75)
    keyword_location = SourceLocation(location.file, location.line, first_word.start(1) + 1, location.line_text)
    return RuleError(f"`{first_word[1]}` is not a keyword{hint}", keyword_location) if hint else None
