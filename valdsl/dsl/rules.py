"""Parse the statements of a grammar: `rule`, `clause`, `match`, `test`, `cue`, `tree` and `gold`."""

import re
from math import prod
from typing import Any

from valdsl.dsl.grammar import (
    MAX_FIELDS,
    NO_SUBJECT,
    Action,
    Agreement,
    Cue,
    CueLine,
    Field,
    Rule,
    RuleTest,
    Template,
)
from valdsl.dsl.nodes import Node
from valdsl.dsl.parser import parse_string
from valdsl.dsl.patterns import PatternParser
from valdsl.dsl.syntax import ANY, Item, Or, Pattern, Test, find_all, may_be_empty
from valdsl.util.errors import format_suggestion

MAX_AGREEMENT_TUPLES = 2048
_LINE_TYPES = ("line", "add", "add_feature", "subject_line")
_DEFAULT_LEMMA: Template = (Field(None, "base"),)


def parse_rules(statements: list[Node], patterns: PatternParser) -> tuple[list[Rule], list[RuleTest]]:
    """A rule whose `when` is false is still checked, and then omitted with its tests."""
    rules: list[Rule] = []
    tests = []
    rule_index: int | None = None
    is_enabled = True
    for statement in statements:
        if statement.node_type == "example":
            test = _parse_rule_test(statement, rule_index, patterns)
            tests += [test] if is_enabled else []
        elif statement.node_type == "rule":
            rule, rule_index = _parse_rule(statement, patterns), len(rules)
            conditions = [patterns.symbols.evaluate_condition(when) for when in statement.find_children("when")]
            is_enabled = all(conditions)
            rules += [rule] if is_enabled else []
        else:
            rule_index, is_enabled = None, True
    return rules, tests


def parse_rule_body(node: Node, patterns: PatternParser) -> Pattern:
    pattern = patterns.parse_pattern(node)
    if may_be_empty(pattern):
        raise node.create_error("this pattern can match nothing at all; at least one item must be required")
    return pattern


def _parse_rule(statement: Node, patterns: PatternParser) -> Rule:
    keyword, name, body, *_ = statement
    pattern = parse_rule_body(body, patterns)
    contexts: dict[str, Any] = {}
    for side, context in statement.find_children("context"):
        if side.text in contexts:
            raise side.create_error(f"a rule has one `{side.text}`; join alternatives with `|`")
        contexts[side.text] = patterns.parse_pattern(context)
    labels = _collect_labels(pattern, *contexts.values())
    if keyword.text == "match" and (repeats := statement.find_children("repeats")):
        raise repeats[0].create_error("only a rule that builds phrases can repeat")
    return Rule(
        keyword.text,
        name.text,
        name.location,
        pattern,
        agreements=_parse_agreements(statement.find_children("agree"), labels, patterns),
        actions=tuple(
            _parse_action(
                node, _collect_labels(pattern) if node.node_type == "remove" else labels, keyword.text, patterns
            )
            for node in statement.find_children("prune", "mark", "link", "remove")
        ),
        repeats=bool(statement.find_children("repeats")),
        agreement_prunes=not statement.find_children("unpruned"),
        skip_reason=next((parse_string(reason) for (reason,) in statement.find_children("count")), None),
        **contexts,
    )


def _collect_labels(*patterns: Pattern) -> set[str]:
    return {item.label for pattern in patterns for item in find_all(Item, pattern) if item.label}


def _check_rule_label(node: Node, labels: set[str]) -> str:
    if node.text not in labels:
        raise node.create_error(f"the pattern has no item labelled `{node.text}`{format_suggestion(node.text, labels)}")
    return node.text


def _parse_agreements(nodes: list[Node], labels: set[str], patterns: PatternParser) -> tuple[Agreement, ...]:
    values = patterns.tagsets.attributes
    agreements: list[Agreement] = []
    for node in nodes:
        attributes, between = node
        for name in attributes:
            if not values.get(patterns.resolve_attribute(name.text, name)):
                raise name.create_error("only a tagset's attributes with declared values can agree")
        names = tuple(dict.fromkeys(patterns.resolve_attribute(name.text, name) for name in attributes))
        agreements.append(Agreement(names, tuple(_check_rule_label(label, labels) for label in between or ())))
        if prod(len(values[name]) for agreement in agreements for name in agreement.attributes) > MAX_AGREEMENT_TUPLES:
            raise node.create_error(
                f"this rule's agreements have more than {MAX_AGREEMENT_TUPLES} combinations of values"
            )
    return tuple(agreements)


def _parse_action(node: Node, labels: set[str], rule_type: str, patterns: PatternParser) -> Action:
    if node.node_type == "link":
        owner, name, source = node
        return Action(
            "link", _check_rule_label(owner, labels), name=name.text, source=_check_rule_label(source, labels)
        )
    keyword, label, *rest = node
    target = _check_rule_label(label, labels)
    if node.node_type == "mark":
        return Action("link", target, name=rest[0].text, source=target)
    if node.node_type == "prune":
        return Action(keyword.text, target, patterns.parse_head_test(rest[0]))
    if rule_type != "match":
        raise keyword.create_error("only a `match` can remove items")
    return Action("remove", target)


def _parse_rule_test(statement: Node, rule_index: int | None, patterns: PatternParser) -> RuleTest:
    text, expectation = statement
    expectation_type = expectation.node_type if expectation else "expect_match"
    if expectation_type == "expect_cues":
        return RuleTest(parse_string(text), text.location, None, cues=tuple(map(parse_string, expectation)))
    if expectation_type == "expect_pattern":
        return RuleTest(
            parse_string(text), text.location, rule_index, pattern=parse_rule_body(expectation.children[0], patterns)
        )
    if rule_index is None:
        raise statement.create_error("a test that follows no rule must give a pattern or a cue after `=>`")
    return RuleTest(parse_string(text), text.location, rule_index, matches=expectation_type == "expect_match")


def parse_cue(blocks: list[Node], gold_marks: list[Node], patterns: PatternParser) -> Cue:
    """Merge the `cue` blocks in order: a file may add lines to the cue of a file that it uses."""
    if not blocks:
        return Cue()
    verb = blocks[0].children[0]
    for other, *_ in blocks:
        if other.text != verb.text:
            raise other.create_error(f"all cues must be for one type of verb, and the first is for `{verb.text}`")

    def find_parts(*node_types: str) -> list[Node]:
        return [part for block in blocks for part in block.find_children(*node_types)]

    def parse_gold_test(keyword: str) -> Test:
        return Or(tuple(patterns.parse_head_test(test) for _, word, _, test in gold_marks if word.text == keyword))

    lemmas = [(_parse_verb_test(test, patterns), _parse_template(text, patterns)) for text, test in find_parts("lemma")]
    skips = [((patterns.parse_test(test), parse_string(reason)), when) for reason, test, when in find_parts("skip")]
    lines = [(_parse_cue_line(part, patterns), part.children[-1]) for part in find_parts(*_LINE_TYPES)]
    return Cue(
        verb=patterns.parse_test(verb),
        lemmas=(*lemmas, (ANY, _DEFAULT_LEMMA)),
        negated=Or(tuple(patterns.parse_head_test(test) for (test,) in find_parts("negated"))),
        skips=tuple(skip for skip, when in skips if patterns.symbols.evaluate_condition(when)),
        lines=tuple(line for line, when in lines if patterns.symbols.evaluate_condition(when)),
        distinct=bool(find_parts("distinct")),
        gold_argument=parse_gold_test("argument"),
        gold_adjunct=parse_gold_test("adjunct"),
    )


def _parse_verb_test(test: Node | None, patterns: PatternParser) -> Test:
    return patterns.parse_head_test(test) if test else ANY


def _parse_cue_line(node: Node, patterns: PatternParser) -> CueLine:
    name = " ".join(node.text.split())
    if node.node_type == "add_feature":
        _, keyword, value, _, verb, _ = node
        feature = (keyword.text, _parse_feature_value(value))
        return CueLine(None, _parse_verb_test(verb, patterns), (None,), None, node.location, name, feature=feature)
    if node.node_type == "subject_line":
        item, verb, value, when = node
        tests = patterns.parse_test(item), _parse_verb_test(verb, patterns)
        feature = ("subject", _parse_feature_value(value))
        return CueLine(*tests, (None,), None, node.location, name, is_conditional=when is not None, feature=feature)
    if node.node_type == "add":
        text, link, verb, note, _ = node
        note_template = _parse_template(note, patterns) if note else None
        anchor = patterns.symbols.check_label(link.text, link) if link else None
        verb_test, outcomes = _parse_verb_test(verb, patterns), (_parse_label(text, patterns),)
        return CueLine(None, verb_test, outcomes, note_template, node.location, name, anchor=anchor)
    item, verb, outcomes, note, when = node
    return CueLine(
        patterns.parse_test(item),
        _parse_verb_test(verb, patterns),
        tuple(None if outcome.node_type == "nothing" else _parse_label(outcome, patterns) for outcome in outcomes),
        _parse_template(note, patterns) if note else None,
        node.location,
        name,
        is_conditional=when is not None,
    )


def _parse_feature_value(node: Node) -> str:
    if node.node_type == "nothing":
        return NO_SUBJECT
    if not re.fullmatch("[^{}+]+", value := parse_string(node)):
        raise node.create_error("a subject or an aspect is a fixed string: not empty, and without `{`, `}` or `+`")
    return value


def _parse_label(node: Node, patterns: PatternParser) -> Template:
    if "+" in parse_string(node) or not parse_string(node):
        raise node.create_error("a label cannot be empty or hold `+`, which joins the labels of a frame")
    return _parse_template(node, patterns)


def _parse_template(node: Node, patterns: PatternParser) -> Template:
    parts: list[str | Field] = []
    for index, segment in enumerate(re.split(r"\{([^{}]*)\}", parse_string(node))):
        if index % 2:
            parts.append(_parse_field(segment, node, patterns))
        elif "{" in segment or "}" in segment:
            raise node.create_error("the braces in this string do not pair up")
        elif segment:
            parts.append(segment)
    if sum(isinstance(part, Field) for part in parts) > MAX_FIELDS:
        raise node.create_error(f"a string may have {MAX_FIELDS} fields at most")
    return tuple(parts)


def _parse_field(text: str, node: Node, patterns: PatternParser) -> Field:
    """Parse `label.attribute`, or the optional form `PREFIXlabel.attribute?SUFFIX`."""
    optional = re.fullmatch(r"(?P<prefix>\W*)(?P<name>[\w.\[\]]+)\?(?P<suffix>\W*)", text)
    label, _, attribute = (optional["name"] if optional else text.strip()).rpartition(".")
    affixes = (optional["prefix"], optional["suffix"]) if optional else ("", "")
    owner = patterns.symbols.check_label(label, node) if label else None
    return Field(owner, patterns.resolve_attribute(attribute, node), bool(optional), *affixes)
