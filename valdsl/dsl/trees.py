"""Parses `tree:` blocks, and the statements about single words: `clean` and `corpus error`."""

from valdsl.dsl.grammar import BaseCleanup, PathStep, Rewrites, TreeOperation, TreeRules, TreeStatement
from valdsl.dsl.nodes import Node
from valdsl.dsl.parser import parse_string
from valdsl.dsl.patterns import PatternParser, parse_rewrites
from valdsl.dsl.syntax import ANY, STRING_ATTRIBUTES, And, Not, Or, Predicate, Readings, Test
from valdsl.util.errors import format_suggestion

MAX_PATH_STEPS = 20
_AXES = ("child", "parent", "sibling", "self")
_LINK_OPERATIONS: dict[str | None, TreeOperation] = {None: "link", "every": "link_every", "no": "link_none"}


def parse_trees(blocks: list[Node], patterns: PatternParser) -> TreeRules | None:
    """Return all `tree:` blocks together, in order."""
    if not blocks:
        return None

    def find_lines(*node_types: str) -> list[Node]:
        return [line for block in blocks for line in block.find_children(*node_types)]

    statements = find_lines("tree_link", "tree_mark", "tree_keep", "tree_add")
    return TreeRules(
        tuple(_parse_statement(statement, patterns) for statement in statements),
        tuple((patterns.parse_head_test(test), name.text) for name, test in find_lines("through")),
        Or(tuple(patterns.parse_head_test(head) for head, _ in find_lines("coordination"))),
        Or(tuple(patterns.parse_head_test(member) for _, member in find_lines("coordination"))),
    )


def _parse_statement(node: Node, patterns: PatternParser) -> TreeStatement:
    *operands, test = node
    condition = patterns.parse_head_test(test) if test else ANY
    match node.node_type, operands:
        case "tree_link", [name, quantifier, path]:
            operation = _LINK_OPERATIONS[quantifier and quantifier.text]
            return TreeStatement(operation, node.location, condition, name.text, _parse_path(path, patterns))
        case "tree_mark", [name]:
            return TreeStatement("link", node.location, condition, name.text)
        case "tree_add", [path]:
            return TreeStatement("add_dependents", node.location, condition, path=_parse_path(path, patterns))
    return TreeStatement("keep", node.location, condition)


def _parse_path(path: Node, patterns: PatternParser) -> tuple[PathStep, ...]:
    if len(path.children) > MAX_PATH_STEPS:
        raise path.create_error(f"a path may have {MAX_PATH_STEPS} steps at most")
    steps = []
    for side, axis, repeat, test in path:
        if axis.text not in (known := [*_AXES, *patterns.symbols.labels]):
            raise axis.create_error(
                f"a step is `child`, `parent`, `sibling`, `self` or a link, and no link is named `{axis.text}`"
                + format_suggestion(axis.text, known)
            )
        sign = repeat and repeat.text
        is_optional, repeats = sign in ("?", "*"), sign in ("*", "+")
        steps.append(PathStep(axis.text, patterns.parse_head_test(test), side and side.text, is_optional, repeats))
    return tuple(steps)


def parse_base_cleanup(statement: Node, patterns: PatternParser) -> BaseCleanup:
    source, test, *_ = statement
    if source and source.text not in STRING_ATTRIBUTES:
        raise source.create_error(f"a base can be taken from {', '.join(f'`{name}`' for name in STRING_ATTRIBUTES)}")
    condition = _parse_word_condition(test, patterns) if test else And()
    return BaseCleanup(parse_rewrites(statement), source.text if source else "base", condition)


def parse_text_rewrites(statements: list[Node], target: str) -> Rewrites:
    """Return the lines of the `clean lemma` or `clean label` statements, as `target` says."""
    rewrites: Rewrites = ()
    for statement in (statement for statement in statements if statement.children[1].text == target):
        for _, replacement in statement.find_children("rewrite"):
            if target == "label" and "+" in replacement.text:
                raise replacement.create_error("a label cannot hold `+`, which joins the labels of a frame")
        rewrites += parse_rewrites(statement)
    return rewrites


def parse_corpus_error(statement: Node, patterns: PatternParser) -> tuple[Predicate, str]:
    message, test = statement
    return _parse_word_condition(test, patterns), parse_string(message)


def _parse_word_condition(node: Node, patterns: PatternParser) -> Predicate:
    """Parse a test that is evaluated on each reading before matching, when there are no phrases, links or marks."""

    def convert_test(test: Test) -> Predicate:
        match test:
            case Readings("some", predicate, None):
                return predicate
            case And(parts):
                return And(tuple(map(convert_test, parts)))
            case Or(parts):
                return Or(tuple(map(convert_test, parts)))
            case Not(part):
                return Not(convert_test(part))
        raise node.create_error(
            "this test is about one reading, so it cannot use a phrase, link, mark, `every` or `chosen`"
        )

    return convert_test(patterns.parse_head_test(node))
