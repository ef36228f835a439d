"""Run the tests written inside a rule file, and find its statements that can have no effect."""

from dataclasses import dataclass, replace

from valdsl.corpus.blocks import Token
from valdsl.corpus.shard import build_shard
from valdsl.corpus.store.loader import Corpus
from valdsl.debugging.shadowing import find_shadowed_lines
from valdsl.debugging.trace import explain_sentence, group_cues_by_token
from valdsl.debugging.typed_sentences import is_analyzable, parse_sentences
from valdsl.dsl.grammar import Grammar, Rule, RuleFile, RuleTest, UnusedName
from valdsl.dsl.syntax import EDGE, Item, format_frame, parse_frame
from valdsl.extraction.coverage import Coverage
from valdsl.extraction.cues import extract_cues
from valdsl.extraction.excerpts import find_sentence_indices
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.engine import run_matcher
from valdsl.matcher.vm.tables import WATCH_MATCHES
from valdsl.matcher.vocabulary import ShardVocabulary
from valdsl.util.errors import RuleError, SourceLocation, UsageError


@dataclass(frozen=True)
class FailedTest:
    location: SourceLocation
    text: str
    cause: str


@dataclass(frozen=True)
class CheckResult:
    passed: int
    failed: list[FailedTest]
    skipped: int  # plain sentences, where the analyzer is not installed
    unused: tuple[UnusedName, ...]
    warnings: list[str]  # shadowed cue lines, and tests on attributes that the corpus lacks


def check_rules(rule_file: RuleFile, corpus: Corpus | None = None) -> CheckResult:
    grammar = rule_file.grammar
    tests = [test for test in rule_file.tests if is_analyzable(test.text, rule_file.analyzer)]
    sentences = [_parse_test_sentence(test, grammar, rule_file.analyzer) for test in tests]
    rules = _insert_expectation_rules(grammar, tests)
    compiled = CompiledGrammar(replace(grammar, rules=rules))
    matched_locations: list[set[SourceLocation]] = [set() for _ in tests]
    cues: list[list[str]] = [[] for _ in tests]
    if tests:
        shard = build_shard(sentences)
        match_result = run_matcher(compiled, shard, dict.fromkeys(range(len(rules)), WATCH_MATCHES))
        for rule, sentence in zip(
            match_result.events["rule"], find_sentence_indices(shard, match_result.events["first"]), strict=True
        ):
            matched_locations[sentence].add(rules[rule].location)
        for token, actual_cues in group_cues_by_token(extract_cues(match_result)).items():
            cues[int(find_sentence_indices(shard, token))] += actual_cues
    failed = [
        FailedTest(test.location, test.text, f"{cause}\n{_format_phrases(grammar, test, tokens)}")
        for test, tokens, locations, actual_cues in zip(tests, sentences, matched_locations, cues, strict=True)
        if (cause := _describe_failure(grammar, test, locations, actual_cues))
    ]
    skipped_count = len(rule_file.tests) - len(tests)
    return CheckResult(
        len(tests) - len(failed), failed, skipped_count, rule_file.unused, _list_warnings(rule_file, corpus)
    )


def _list_warnings(rule_file: RuleFile, corpus: Corpus | None) -> list[str]:
    grammar = rule_file.grammar
    warnings = [
        f"{line.location}: this cue line never applies: it is shadowed by "
        f"{', '.join(p.short_text for p in line.shadowed_by)}"
        for line in find_shadowed_lines(grammar.cue)
    ]
    if corpus is None:
        return warnings
    compiled, coverage = CompiledGrammar(grammar), Coverage()
    for shard in corpus.shards:
        coverage.attributes |= ShardVocabulary(compiled, shard.load()).find_present_attributes()
        if not coverage.find_missing_attributes(grammar):
            break
    return warnings + [
        f"{location or rule_file.path}: the rules test `{name}`, which no token of the corpus has"
        for name, location in coverage.find_missing_attributes(grammar).items()
    ]


def _parse_test_sentence(test: RuleTest, grammar: Grammar, analyzer: str | None) -> list[Token]:
    try:
        sentences = parse_sentences(test.text, grammar.tagsets, analyzer, bool(grammar.trees))
    except UsageError as error:
        raise RuleError(str(error), test.location) from None
    tokens: list[Token] = []
    for sentence in sentences:  # joined into one, so heads are renumbered
        tokens += [token._replace(head=token.head + len(tokens)) if token.head > 0 else token for token in sentence]
    for tag in (reading.tag for token in tokens for reading in token.readings):
        if grammar.tagsets.decode_tag(tag) is None:
            raise RuleError(f"the tag `{tag}` is not in the rules' tagset", test.location)
    if not tokens:
        raise RuleError("the sentence is empty", test.location)
    return tokens


def _insert_expectation_rules(grammar: Grammar, tests: list[RuleTest]) -> tuple[Rule, ...]:
    """Return the rules with a no-op rule for each expected pattern, placed after the rule under test."""
    edge = Item(EDGE, EDGE.name)
    ordered = list(enumerate(grammar.rules))
    for test in tests:
        if test.pattern:
            probe = Rule("match", "test", test.location, test.pattern, after=edge, before=edge)
            ordered.append((len(grammar.rules) if test.rule_index is None else test.rule_index, probe))
    return tuple(rule for _, rule in sorted(ordered, key=lambda pair: pair[0]))


def _describe_failure(
    grammar: Grammar, test: RuleTest, matched_locations: set[SourceLocation], cues: list[str]
) -> str | None:
    if test.cues is not None:
        expected, actual_cues = sorted(map(_normalize_cue, test.cues)), sorted(map(_normalize_cue, cues))
        return (
            None
            if expected == actual_cues
            else f"expected {_format_cues(expected)}, but got {_format_cues(actual_cues)}"
        )
    if test.rule_index is not None and (grammar.rules[test.rule_index].location in matched_locations) != test.matches:
        name = grammar.rules[test.rule_index].name
        return f"{name} does not match" if test.matches else f"{name} matches, and must not"
    return "the result is not the expected pattern" if test.pattern and test.location not in matched_locations else None


def _normalize_cue(cue: str) -> str:
    verb, _, frame = cue.partition(":")
    return f"{verb.strip()}: {format_frame(parse_frame(frame))}"


def _format_cues(cues: list[str]) -> str:
    return ", ".join(f'"{cue}"' for cue in cues) or "no cue"


def _format_phrases(grammar: Grammar, test: RuleTest, tokens: list[Token]) -> str:
    rules = grammar.rules if test.rule_index is None else grammar.rules[: test.rule_index + 1]
    return explain_sentence(CompiledGrammar(replace(grammar, rules=rules)), tokens).bracketed
