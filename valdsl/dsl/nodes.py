"""Parse trees, independent of Lark."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from valdsl.util.errors import RuleError, SourceLocation

GRAMMAR_PATH = Path(__file__).with_name("vrules.lark")
MAX_DEPTH = 60

NodeData = tuple[str, int, int, int, int, list[Any]]  # type, start and stop offsets, line, column and children


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def get_location(self, line: int, column: int) -> SourceLocation:
        return SourceLocation(self.name, line, column, self.lines[line - 1])


class Node:
    """A parse tree or token with its source. `children` has None for each omitted optional part."""

    __slots__ = ("_column", "_line", "children", "node_type", "source", "text")

    def __init__(self, data: NodeData, source: Source) -> None:
        self.node_type, start, stop, self._line, self._column, children = data
        self.source, self.text = source, source.text[start:stop]
        self.children: list[Any] = [child and Node(child, source) for child in children] if children else []

    @property
    def location(self) -> SourceLocation:
        return self.source.get_location(self._line, self._column)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.children)

    def find_children(self, *node_types: str) -> list["Node"]:
        return [child for child in self.children if child and child.node_type in node_types]

    def find_subtrees(self, *node_types: str) -> list["Node"]:
        """Return the nodes of `node_types` at any depth, including this one."""
        matches = [self] if self.node_type in node_types else []
        for child in self.children:
            if child and (child.children or child.node_type in node_types):
                matches += child.find_subtrees(*node_types)
        return matches

    def create_error(self, cause: str) -> RuleError:
        return RuleError(cause, self.location)
