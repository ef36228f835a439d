"""The oracle: the rule language's semantics, implemented by enumeration and plain recursion."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby, product

from valdsl.dsl.syntax import And, Choice, Compare, Has, Item, Not, Or, PhraseType, Readings, Repeat, Series


@dataclass(eq=False)
class Node:
    phrase_type: str
    token: int = -1
    readings: list = field(default_factory=list)  # dicts of attributes, with "chosen" and "number_in_word"
    first: int = -1
    last: int = -1
    labels: dict = field(default_factory=dict)
    parent: "Node | None" = None
    joined: list = field(default_factory=list)  # the further words of a link to `every` node of a path
    group: int = -1  # equal for the members of a coordination


EDGE = Node("edge", readings=[{}])
CHOSEN = Readings("chosen", And())


def satisfies(predicate, reading):
    match predicate:
        case Compare(attribute, values, regex):
            value = reading.get(attribute)
            return value is not None and (value in values if regex is None else bool(re.fullmatch(regex, value)))
        case Not(part):
            return not satisfies(part, reading)
        case And(parts):
            return all(satisfies(part, reading) for part in parts)
        case Or(parts):
            return any(satisfies(part, reading) for part in parts)


def get_witnesses(test, node):
    def select_all_if(condition):
        return node.readings if condition else []

    match test:
        case PhraseType(name):
            return select_all_if(node.phrase_type == name or (name == "any" and node is not EDGE))
        case Has(label):
            return select_all_if(label in node.labels)
        case Not(part):
            return select_all_if(not get_witnesses(part, node))
        case And(parts) | Or(parts):
            combine, selected = all if isinstance(test, And) else any, [get_witnesses(part, node) for part in parts]
            return [reading for reading in node.readings if combine(reading in witnesses for witnesses in selected)]
        case Readings(label=label) if label:
            return select_all_if(label in node.labels and get_witnesses(replace(test, label=None), node.labels[label]))
        case Readings(quantifier, predicate):
            if node is EDGE:
                return []
            satisfying = [reading for reading in node.readings if satisfies(predicate, reading)]
            chosen = [reading for reading in node.readings if reading["chosen"]] or node.readings
            if quantifier == "chosen":
                return (
                    chosen
                    if predicate == And()
                    else satisfying
                    if any(reading in satisfying for reading in chosen)
                    else []
                )
            return satisfying if quantifier == "some" or satisfying == node.readings else []


def iterate_paths(pattern, nodes, backwards=False):
    """Yield each way to match a prefix of `nodes`, as (item, node) pairs, in order of preference."""
    match pattern:
        case Item(test):
            if nodes and get_witnesses(test, nodes[0]):
                yield [(pattern, nodes[0])]
        case Choice(parts):
            for part in parts:
                yield from iterate_paths(part, nodes, backwards)
        case Series(()):
            yield []
        case Series(parts):
            first, rest = (parts[-1], parts[:-1]) if backwards else (parts[0], parts[1:])
            for path in iterate_paths(first, nodes, backwards):
                for suffix in iterate_paths(Series(rest), nodes[len(path) :], backwards):
                    yield path + suffix
        case Repeat(part, least, most):
            rest = Repeat(part, max(least - 1, 0), most and most - 1)
            for path in iterate_paths(part, nodes, backwards) if most != 0 else ():
                if path or least or most:
                    for suffix in iterate_paths(rest, nodes[len(path) :], backwards):
                        yield path + suffix
            if not least:
                yield []


def find_agreeing_readings(rule, path, body, values):
    """Return the readings that each node in an agreement retains, or None if the nodes cannot agree."""
    variables = [(agreement, name) for agreement in rule.agreements for name in agreement.attributes]

    def get_bound_variables(pair):
        return [
            (n, name)
            for n, (agreement, name) in enumerate(variables)
            if pair[1] is not EDGE and (pair[0].label in agreement.labels if agreement.labels else pair in body)
        ]

    def get_fitting_readings(pair, row):
        selected = get_witnesses(pair[0].test, pair[1])
        return [
            reading
            for reading in selected
            if all(reading.get(name, row[n]) == row[n] for n, name in get_bound_variables(pair))
        ]

    rows = [
        row
        for row in product(*(values[name] for _, name in variables))
        if all(get_fitting_readings(p, row) for p in path)
    ]
    if not rows:
        return None
    return {
        pair[1]: [r for r in pair[1].readings if any(r in get_fitting_readings(pair, row) for row in rows)]
        for pair in path
        if get_bound_variables(pair)
    }


def find_longest_match(rule, nodes, start, values):
    best = None
    for left in iterate_paths(rule.after, [*nodes[:start][::-1], EDGE], backwards=True):
        for body in iterate_paths(rule.pattern, nodes[start:]):
            for right in iterate_paths(rule.before, [*nodes[start + len(body) :], EDGE]):
                if best is None or len(body) > len(best[0]):
                    retained = find_agreeing_readings(rule, left + body + right, body, values)
                    best = best if retained is None else (body, left + body + right, retained)
    return best


def apply_action(action, path):
    for node in (node for item, node in path if item.label == action.target and node is not EDGE):
        if action.action_type == "link":
            sources = [node] if action.source == action.target else [n for i, n in path if i.label == action.source]
            if sources and sources[0] is not EDGE:
                node.labels[action.name] = sources[0]
        elif action.action_type != "remove":
            selected = get_witnesses(action.test, node)
            node.readings = [
                r for r in node.readings if (r in selected) == (action.action_type == "keep")
            ] or node.readings


def run_rules(grammar, nodes, first_rule=0):
    """Rewrite `nodes` in place; return the matches (rule, first, last and head token) and the detached clauses."""
    matches, detached, number = [], [], first_rule
    while number < len(grammar.rules):
        rule, start, length = grammar.rules[number], 0, len(nodes)
        while start < len(nodes):
            if not (selected := find_longest_match(rule, nodes, start, grammar.tagsets.attributes)):
                start += 1
                continue
            body, path, retained = selected
            consumed = [node for _, node in body]
            head = next((node for item, node in body if item.label == "head"), consumed[0])
            first, last = consumed[0].first, consumed[-1].last
            matches.append((number, first, last, head.token))
            retained = retained if rule.agreement_prunes else {}
            if rule.rule_type != "match":
                retained = {node: get_witnesses(item.test, node) for item, node in body} | retained
            for node, readings in retained.items():
                node.readings = readings
            for action in rule.actions:
                apply_action(action, path)
            removed = [action.target for action in rule.actions if action.action_type == "remove"]
            result = [node for item, node in body if item.label not in removed]
            if rule.rule_type == "clause":
                detached.append((consumed, number + 1))
                head = replace(head, labels=dict(head.labels))
            if rule.rule_type != "match":
                head.phrase_type, head.first, head.last, result = rule.name, first, last, [head]
                head.labels |= {item.label: node for item, node in reversed(body) if item.label not in (None, "head")}
            nodes[start : start + len(body)] = result
            start += len(result)
        number += not rule.repeats or len(nodes) == length
    return matches, detached


def get_value(node, attribute):
    """Return the value in the tagger's readings: "?" if they have none, and None if they disagree."""
    values = {reading.get(attribute, "?") for reading in get_witnesses(CHOSEN, node)}
    return values.pop() if len(values) == 1 else None


def format_field(node, template_field):
    """Return the field's text, or None if a required value is ambiguous."""
    source = node.labels.get(template_field.label) if template_field.label else node
    values = [get_value(word, template_field.attribute) for word in (source, *source.joined)] if source else ["?"]
    if None in values and not template_field.is_optional:
        return None
    if values[0] in (None, "?"):
        return "" if template_field.is_optional else "?"
    return (
        template_field.prefix + " ".join(value for value in values if value not in (None, "?")) + template_field.suffix
    )


def format_template(template, node):
    parts = [part if isinstance(part, str) else format_field(node, part) for part in template]
    return None if None in parts else "".join(parts)


def select_lines(cue, verb, clause):
    """Return the (node, cue line) pairs of `clause`, pruning each dependent to the readings that its line selects."""
    selected = []
    for node in clause:
        lines = [line for line in cue.lines if (line.item is None) == (node is verb) and get_witnesses(line.verb, verb)]
        if node is verb:
            selected += [(verb, line) for line in lines]
            continue
        node.readings = get_witnesses(CHOSEN, node)
        if line := next((line for line in lines if get_witnesses(line.item, node)), None):
            node.readings = get_witnesses(line.item, node)
            selected.append((node, line))
    return selected


def build_cues(cue, verb, clause):
    """Return (verb token, negated, lemma, frame) for each share of the clause's cue."""
    if any(get_witnesses(test, node) for test, _ in cue.skips for node in clause):
        return []
    selected = select_lines(cue, verb, clause)
    lemma = format_template(next(template for test, template in cue.lemmas if get_witnesses(test, verb)), verb)
    alternatives = [
        [outcome and (node.group, format_template(outcome, node)) for outcome in line.outcomes]
        for node, line in selected
    ]
    shares = list(product(*alternatives))
    if lemma is None or len(shares) > 8 or any(pair and pair[1] is None for share in shares for pair in share):
        return []
    cues = []
    for share in shares:
        pairs = [pair for pair in share if pair]
        labels = [label for _, label in (set(pairs) if "governor" in verb.labels else pairs)]  # conjuncts count once
        frame = "+".join(sorted(set(labels) if cue.distinct else labels)) or "<empty>"
        cues.append((verb.token, bool(get_witnesses(cue.negated, verb)), lemma, frame))
    return cues


def split_clauses(grammar, nodes):
    """Yield (verb, clause) for each clause of `nodes` that has exactly one verb."""
    verb_test = Has("governor") if grammar.trees else grammar.cue.verb
    for is_separator, group in groupby(nodes, lambda node: bool(get_witnesses(grammar.split, node))):
        clause = list(group)
        verbs = [node for node in clause if get_witnesses(verb_test, node)]
        if not is_separator and len(verbs) == 1:
            yield verbs[0], clause


def take_step(step, node, nodes):
    """Return the nodes that one application of `step` reaches from `node`."""
    link = node.labels.get(step.axis)
    candidates = {
        "child": [child for child in nodes if child.parent is node],
        "sibling": [other for other in nodes if node.parent and other.parent is node.parent and other is not node],
        "parent": [node.parent],
        "self": [node],
    }.get(step.axis, [next((other for other in nodes if link and other.token == link.token), None)])
    is_on_side = {None: lambda _: True, "left": node.token.__gt__, "right": node.token.__lt__}[step.side]
    return [other for other in candidates if other and is_on_side(other.token) and get_witnesses(step.test, other)]


def follow_path(path, source, nodes):
    """Return the nodes that `path` reaches from `source`, in breadth-first order."""
    reached = [source]
    for step in path:
        queue, reached = list(reached), list(reached) if step.is_optional else []
        for node in queue:
            new_nodes = [other for other in take_step(step, node, nodes) if other not in reached]
            reached += new_nodes
            queue += new_nodes if step.repeats else []
    return reached


def apply_tree_statement(statement, nodes):
    for node in (node for node in nodes if get_witnesses(statement.condition, node)):
        reached = follow_path(statement.path, node, nodes)
        match statement.operation:
            case "keep":
                node.readings = get_witnesses(statement.condition, node)
            case "link_none" if not reached:
                node.labels.setdefault(statement.label, node)
            case "link_every" if len(reached) > 1:
                first, *rest = sorted(map(replace, reached[:8]), key=lambda copy: copy.token)
                node.labels.setdefault(statement.label, replace(first, joined=rest))
            case "link" | "link_every" if reached:
                node.labels.setdefault(statement.label, reached[0])


def get_through_label(trees, node):
    return next((label for test, label in trees.throughs if get_witnesses(test, node)), None)


def climb_to_owner(trees, node, top, is_member=False):
    """Return `node` and the function words and coordinations between it and its owner, from `top` upwards."""
    is_member = is_member or bool(get_witnesses(trees.member, top))
    if top.parent and (label := get_through_label(trees, top.parent)):
        node.labels.setdefault(label, top.parent)
        return [top, *climb_to_owner(trees, node, top.parent, is_member)]
    if top.parent and is_member and get_witnesses(trees.coordination, top.parent):
        return [top, *climb_to_owner(trees, node, top.parent)]
    return [top]


def build_tree_segments(grammar, nodes):
    """Return, for each verb, copies of it and its dependents in word order."""
    trees, segments = grammar.trees, []
    for statement in trees.statements:
        apply_tree_statement(statement, nodes)
    chains = {node: climb_to_owner(trees, node, node) for node in nodes}
    content_words = [n for n in nodes if not get_through_label(trees, n) and not get_witnesses(trees.coordination, n)]
    for verb in (node for node in nodes if get_witnesses(grammar.cue.verb, node)):
        owners = [verb, *(node for node in chains[verb] if get_witnesses(trees.coordination, node))]
        added = [
            node
            for statement in trees.statements
            if statement.operation == "add_dependents" and get_witnesses(statement.condition, verb)
            for node in follow_path(statement.path, verb, nodes)
        ]
        members = [n for n in nodes if n in (verb, *added) or (n in content_words and chains[n][-1].parent in owners)]
        segments.append(
            [
                replace(n, group=chains[n][-1].token, labels=n.labels | ({"governor": verb} if n is verb else {}))
                for n in members
            ]
        )
    return segments


def match_sentence(grammar, nodes):
    """Return the sentence's matches and cues. Without tree rules, `nodes` are pruned in place."""
    segments = [(segment, 0) for segment in (build_tree_segments(grammar, nodes) if grammar.trees else [list(nodes)])]
    matches, cues = [], []
    for segment, first_rule in segments:  # detached clauses are appended on the way
        segment_matches, detached = run_rules(grammar, segment, first_rule)
        matches += segment_matches
        segments += detached
        for verb, clause in split_clauses(grammar, segment):
            cues += build_cues(grammar.cue, verb, clause)
    return matches, cues
