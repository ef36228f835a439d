"""Parse the statements that set columns, cutoffs, methods and dictionaries."""

import math
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from valdsl.dsl.names import SymbolTable
from valdsl.dsl.nodes import Node
from valdsl.dsl.parser import parse_string
from valdsl.dsl.patterns import parse_regex, parse_rewrites
from valdsl.dsl.settings import (
    ANNOTATION_METHODS,
    Cutoff,
    Method,
    MethodCatalog,
    Option,
    Settings,
    Signatures,
    Threshold,
    Value,
    check_columns,
    create_method,
)
from valdsl.util.errors import UsageError, format_suggestion

_SCOPES = {None: "scope", "whole_frames": "whole_frame_scope"}


def parse_settings(statements: list[Node], symbols: SymbolTable, methods: MethodCatalog) -> Settings:
    """A repeated statement replaces the earlier one, except `compare cutoff`, `slot` and `map`, which accumulate."""
    signatures = {
        "select": methods.selection,
        "inherit": {**methods.inheritance, "none": {}},
        "annotate": ANNOTATION_METHODS,
    }
    values: dict[str, Any] = {
        "select": methods.default_selection,
        "compare_cutoffs": (),
        "slots": {},
        "maps": {},
    }
    for statement in _list_effective_statements(statements):
        first, *rest = statement.children or [None]
        match statement.node_type:
            case "method":
                method = _parse_method(symbols.resolve_parameter(rest[0]), signatures[first.text], symbols)
                values[first.text] = None if method.name == "none" else method
            case "compare":
                values["compare"] = tuple(
                    _parse_method(symbols.resolve_parameter(call), methods.selection, symbols) for call in statement
                )
            case "cutoff":
                values["cutoff"] = _parse_cutoff(statement, symbols)
            case "compare_cutoff":
                values["compare_cutoffs"] += (_parse_cutoff(statement, symbols),)
            case "scope":
                if (measure := first and first.text) not in _SCOPES:
                    raise first.create_error("only `whole_frames` has a scope of its own")
                values[_SCOPES[measure]] = parse_regex(rest[0])
            case "slot":
                values["slots"][parse_string(first)] = tuple(
                    label for filler in rest for label in _parse_filler(filler, symbols)
                )
            case "map":
                values["maps"][first.text] = values["maps"].get(first.text, ()) + parse_rewrites(statement)
            case "paths" if first.text in ("gold", "calibrate"):
                values["golds" if first.text == "gold" else first.text] = parse_paths(rest[0])
            case "paths" if first.text in ("verbs", "decisions"):
                if len(paths := parse_paths(rest[0])) > 1:
                    raise rest[0].create_error(f"`{first.text}` takes one file")
                values[first.text] = paths[0]
    return Settings(**values)


def _list_effective_statements(statements: list[Node]) -> list[Node]:
    """Omit the statements that a later one replaces, so that their parameters count as unused."""

    def get_key(index: int, statement: Node) -> object:
        if statement.node_type == "method":
            return statement.children[0].text
        return statement.node_type if statement.node_type in ("cutoff", "compare") else index

    return list({get_key(index, statement): statement for index, statement in enumerate(statements)}.values())


def _parse_filler(filler: Node, symbols: SymbolTable) -> list[str]:
    if filler.node_type != "NAME":
        return [parse_string(filler)]
    with symbols.expand_reference("set", filler) as values:
        return list(map(parse_string, values))


def parse_columns(statement: Node) -> tuple[str, ...]:
    (words,) = statement
    columns = tuple(map(parse_string, words))
    try:
        check_columns(columns)
    except UsageError as error:
        raise words.create_error(str(error)) from None
    return columns


def parse_path(node: Node) -> Path:
    if "\0" in node.text:
        raise node.create_error("a file name cannot contain NUL")
    path = Path(node.source.name).parent / os.path.expanduser(parse_string(node))  # noqa: PTH111
    normalized = Path(os.path.normpath(path))
    return normalized if normalized.resolve() == path.resolve() else path  # `link/..` is not lexical


def parse_paths(strings: Node) -> tuple[Path, ...]:
    return tuple(map(parse_path, strings))


def _parse_cutoff(statement: Node, symbols: SymbolTable) -> Cutoff:
    field_names = [field.name for field in fields(Cutoff)]
    thresholds = {}
    for name, setting in statement:
        if name.text not in field_names:
            raise name.create_error(
                f"a cutoff is on `frame`, `pair` or `verb`{format_suggestion(name.text, field_names)}"
            )
        amount = symbols.resolve_parameter(setting)
        if not 0 <= (number := _parse_number(amount)) <= 1e15:
            raise amount.create_error("a cutoff must be a count, from 0")
        _, _, per_million, at_least = amount
        thresholds[name.text] = Threshold(number, bool(per_million), min(float(at_least.text), 1e15) if at_least else 0)
    return Cutoff(**thresholds)


def _parse_number(node: Node) -> float:
    if node.node_type != "amount":
        raise node.create_error("this must be a number")
    number, exponent, _, _ = node
    try:
        return math.pow(float(number.text), float(exponent.text) if exponent else 1)
    except (OverflowError, ValueError):
        raise node.create_error("this number is out of range") from None


def _parse_method(call: Node, signatures: Signatures, symbols: SymbolTable) -> Method:
    name, arguments = call if call.node_type == "call" else (call, None)
    if name.text not in signatures:
        raise name.create_error(
            f"this must be one of {', '.join(signatures)}{format_suggestion(name.text, signatures)}"
        )
    options = signatures[name.text]
    values: dict[str, Value] = {}
    for index, argument in enumerate(arguments or ()):
        key, value = argument
        option = key.text if key else next(iter(list(options)[index:]), "")
        if option not in options:
            expected = ", ".join(options) or "no arguments"
            raise argument.create_error(f"`{name.text}` takes {expected}{format_suggestion(option, options)}")
        if option in values:
            raise argument.create_error(f"`{option}` is given twice")
        values[option] = _parse_option_value(symbols.resolve_parameter(value), option, options[option])
    return create_method(name.text, options, values)


def _parse_option_value(node: Node, name: str, option: Option) -> Value:
    if (word := parse_string(node)) in option.words:
        return word
    allowed = [f"`{word}`" for word in option.words]
    if option.low is not None and option.high is not None:
        if (
            node.node_type == "amount"
            and not any(node.children[2:])
            and option.low <= _parse_number(node) <= option.high
        ):
            return _parse_number(node)
        allowed.insert(0, f"a number between {option.low:g} and {option.high:g}")
    raise node.create_error(f"`{name}` must be {' or '.join(allowed)}{format_suggestion(word, option.words)}")
