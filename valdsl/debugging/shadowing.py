"""Find cue lines that can never apply, because earlier lines take every dependent that they match.

The analysis is sound and incomplete: it compares the structure of tests, and reports only what it can prove.
A test *implies* another if the readings that it picks out are among those that the other picks out.
"""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from valdsl.dsl.grammar import Cue
from valdsl.dsl.syntax import ANY, And, Compare, Has, Not, Or, Readings, Test
from valdsl.util.errors import SourceLocation

_MAX_ALTERNATIVES = 200  # past this, a test is compared whole


@dataclass(frozen=True)
class ShadowedLine:
    location: SourceLocation
    shadowed_by: tuple[SourceLocation, ...]


def find_shadowed_lines(cue: Cue) -> list[ShadowedLine]:
    shadowed = []
    earlier: list[tuple[Test, Test, SourceLocation]] = []
    for line in cue.lines:
        if line.item is None:  # every `add` line applies
            continue
        item, verb = _normalize_test(line.item), _normalize_test(line.verb)
        candidates = [(test, location) for test, condition, location in earlier if _prove_implication(verb, condition)]
        if locations := _find_covering_lines(item, candidates):
            shadowed.append(ShadowedLine(line.location, locations))
        if not line.is_conditional:  # a line with `when` shadows under one parameter value only
            earlier.append((item, verb, line.location))
    return shadowed


def _find_covering_lines(item: Test, candidates: list[tuple[Test, SourceLocation]]) -> tuple[SourceLocation, ...]:
    """Return the locations of the `candidates` that together cover `item`; none if an alternative is uncovered."""
    locations = []
    for alternative in _list_alternatives(item):
        location = next((location for test, location in candidates if _prove_implication(alternative, test)), None)
        if location is None:
            return ()
        locations.append(location)
    return tuple(dict.fromkeys(locations))


def _normalize_test(test: Test) -> Test:
    """Move the connectives of unlabelled `some` brackets out to the level of tests."""
    match test:
        case And(parts) | Or(parts):
            return type(test)(tuple(map(_normalize_test, parts)))
        case Not(part):
            return Not(_normalize_test(part))
        case Readings("some", And(predicates) | Or(predicates) as connective, None) if predicates:
            return type(connective)(tuple(_normalize_test(Readings("some", predicate)) for predicate in predicates))
    return test


def _list_alternatives(test: Test) -> list[Test]:
    """Return tests whose union is `test`: its disjunctive normal form, within `_MAX_ALTERNATIVES`."""
    match test:
        case Or(parts) if parts:
            return [alternative for part in parts for alternative in _list_alternatives(part)]
        case And(parts):
            factors = [_list_alternatives(part) for part in parts]
            if prod(map(len, factors)) <= _MAX_ALTERNATIVES:
                return [And(combination) for combination in product(*factors)]
        case Readings("some", Compare(attribute, values, None), None) if 1 < len(values) <= _MAX_ALTERNATIVES:
            return [Readings("some", Compare(attribute, (value,))) for value in values]
    return [test]


def _prove_implication(premise: Any, conclusion: Any) -> bool:
    """Return whether `premise` provably implies `conclusion`. Both are tests, or both are predicates."""
    if conclusion in (premise, ANY):
        return True
    match premise, conclusion:
        case _, And(parts):
            return all(_prove_implication(premise, part) for part in parts)
        case Or(parts), _:
            return all(_prove_implication(part, conclusion) for part in parts)
        case And(parts), _:
            return any(_prove_implication(part, conclusion) for part in parts) or (
                isinstance(conclusion, Or)
                and any(isinstance(part, And) and _prove_implication(premise, part) for part in conclusion.parts)
            )
        case _, Or(parts):
            return any(_prove_implication(premise, part) for part in parts)
        case Not(first), Not(second):
            return _prove_implication(second, first)
        case Readings(label=label), Has(name):
            return bool(label == name)
        case Readings(), Readings() if premise.label == conclusion.label and conclusion.predicate != And():
            is_stricter = premise.quantifier in ("every", conclusion.quantifier) or conclusion.quantifier == "some"
            return is_stricter and _prove_implication(premise.predicate, conclusion.predicate)
        case Compare(regex=None), Compare() if premise.attribute == conclusion.attribute:
            return all(_match_values(premise.values, conclusion))
        case Compare(regex=None), Not(Compare() as excluded) if premise.attribute == excluded.attribute:
            return not any(_match_values(premise.values, excluded))
    return False


def _match_values(values: tuple[str, ...], compare: Compare) -> list[bool]:
    if compare.regex is None:
        return [value in compare.values for value in values]
    return list(pc.match_substring_regex(pa.array(values, pa.string()), f"^(?:{compare.regex})$").to_pylist())
