"""Trace the rules on one sentence, from the matcher's event log."""

from collections.abc import Sequence
from dataclasses import dataclass

from valdsl.corpus.blocks import Token
from valdsl.corpus.shard import build_shard
from valdsl.dsl.grammar import Grammar, Rule
from valdsl.extraction.cues import ShardCues, extract_cues
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.engine import MatchResult, run_matcher
from valdsl.matcher.vm import tables as vm
from valdsl.util.errors import UsageError, format_suggestion


@dataclass(frozen=True)
class ReadingTrace:
    base: str
    tag: str
    chosen: bool
    survives: bool


@dataclass(frozen=True)
class RuleMatch:
    rule: Rule
    first: int  # tokens, from 0
    last: int


@dataclass(frozen=True)
class TreeNode:
    head: int  # the parent's number, from 1; 0 for the root
    relation: str
    links: dict[str, int]  # the index of the token that each link points to; a mark points to its own token


@dataclass(frozen=True)
class Dependent:
    token: int  # the verb's own index, for a label that an `add` line gives
    label: str
    note: str | None


@dataclass(frozen=True)
class Clause:
    first: int
    last: int
    verdict: str  # its cue, or why it has none
    verb: int | None = None  # the token's index
    dependents: tuple[Dependent, ...] = ()


@dataclass(frozen=True)
class Failure:
    rule: Rule
    start: int
    matched_item_count: int  # items that matched first
    reason: str


@dataclass(frozen=True)
class Explanation:
    forms: list[str]
    readings: list[list[ReadingTrace]]
    matches: list[RuleMatch]
    clauses: list[Clause]
    failures: list[Failure]
    stray_tags: list[str]
    tree: list[TreeNode] | None = None  # for each token, under tree rules
    corpus_errors: tuple[str, ...] = ()  # the messages of those that some token passes

    def join_forms(self, first: int, last: int) -> str:
        return " ".join(self.forms[first : last + 1])

    @property
    def bracketed(self) -> str:
        """The sentence with its phrases in brackets."""
        bracketed_forms = list(self.forms)
        for match in self.matches:
            if match.rule.rule_type != "match":
                bracketed_forms[match.first] = f"{match.rule.name}[{bracketed_forms[match.first]}"
                bracketed_forms[match.last] += "]"
        return " ".join(bracketed_forms)


def find_rule_indices(grammar: Grammar, name: str) -> list[int]:
    """Return the indices of the rules called `name`, which may be `NAME:LINE`."""
    indices = [n for n, rule in enumerate(grammar.rules) if name in (rule.name, f"{rule.name}:{rule.location.line}")]
    if not indices:
        known = [f"{rule.name}:{rule.location.line}" if ":" in name else rule.name for rule in grammar.rules]
        raise UsageError(f"no rule is named `{name}`{format_suggestion(name, known)}")
    return indices


def explain_sentence(
    compiled: CompiledGrammar, tokens: Sequence[Token], traced_rules: Sequence[int] = ()
) -> Explanation:
    """Match `tokens`, and report the failures of `traced_rules` as well."""
    rules = compiled.grammar.rules
    watch = dict.fromkeys(range(vm.CLAUSE_EVENT, len(rules)), vm.WATCH_MATCHES) | dict.fromkeys(
        traced_rules, vm.WATCH_FAILURES
    )
    match_result = run_matcher(compiled, build_shard([tokens]), watch)
    forms, shard_cues = [token.orth for token in tokens], extract_cues(match_result)
    cues = group_cues_by_token(shard_cues)
    matches: list[RuleMatch] = []
    clauses, failures = [], []
    for rule, first, last, token_index, step, cause in match_result.events.tolist():
        if rule == vm.CLAUSE_EVENT:
            cause = vm.OVERSIZED_TREE if shard_cues.skipped[vm.OVERSIZED_TREE] else cause
            skipped = f"no cue: counted among {compiled.skip_reasons[cause]}" if cause != vm.NONE else None
            verdict = skipped or " or ".join(cues.get(token_index, ["no verb"]))
            verb = None if token_index == vm.NONE else token_index
            clauses.append(Clause(first, last, verdict, verb, _list_dependents(shard_cues, token_index)))
        elif step == vm.NONE:
            matches.append(RuleMatch(rules[rule], first, last))
        else:
            reason = _describe_failure(compiled, step, cause, token_index, forms, matches)
            failures.append(Failure(rules[rule], first, last, reason))
    readings = [_trace_readings(match_result, token) for token in range(len(tokens))]
    tree = None
    if compiled.grammar.trees:
        tree = [TreeNode(token.head, token.relation, match_result.get_links(n)) for n, token in enumerate(tokens)]
    coverage = shard_cues.coverage
    corpus_errors = tuple(compiled.grammar.corpus_errors[index][1] for index in sorted(coverage.error_counts))
    return Explanation(forms, readings, matches, clauses, failures, list(coverage.stray_tags), tree, corpus_errors)


def _list_dependents(shard_cues: ShardCues, verb: int) -> tuple[Dependent, ...]:
    arguments, texts = shard_cues.arguments, shard_cues.texts.to_pylist()
    rows = arguments[shard_cues.cues["token"][arguments["cue"]] == verb][["token", "label", "note"]].tolist()
    return tuple(
        Dependent(token, texts[label], None if note == vm.NONE else texts[note]) for token, label, note in rows
    )


def group_cues_by_token(shard_cues: ShardCues) -> dict[int, list[str]]:
    """Return the cues as `verb: frame`, keyed by the verb's token index."""
    cues: dict[int, list[str]] = {}
    for cue, frame in zip(shard_cues.cues[shard_cues.share_cues], shard_cues.share_frames, strict=True):
        text = f"{'not ' * int(cue['negated'])}{shard_cues.texts[cue['lemma']]}: {shard_cues.frames[frame]}"
        cues.setdefault(int(cue["token"]), []).append(text)
    return cues


def _trace_readings(match_result: MatchResult, token: int) -> list[ReadingTrace]:
    return [
        ReadingTrace(*match_result.vocabulary.describe_reading(reading), is_live)
        for reading, is_live in match_result.get_readings(token)
    ]


def _describe_failure(
    compiled: CompiledGrammar, step: int, cause: int, token_index: int, forms: list[str], earlier: list[RuleMatch]
) -> str:
    failed = compiled.instructions[step]
    expected = f"`{failed.text}`" + {vm.LEFT: " in the left context", vm.RIGHT: " in the right context"}.get(
        failed.phase, ""
    )
    if token_index == vm.NONE:
        return f"the sentence or clause has no further item for {expected}"
    item = f"token {token_index + 1} `{forms[token_index]}`"
    phrases = [
        match for match in earlier if match.rule.rule_type != "match" and match.first <= token_index <= match.last
    ]
    if phrases:
        item += f", by now the head of {phrases[-1].rule.name} ({phrases[-1].rule.location.short_text}),"
    if cause == vm.FAILED_TEST:
        return f"{item} fails {expected}"
    attributes = ", ".join(attribute for attribute, binds in compiled.views[failed.view] if binds)
    return f"{item} passes {expected}, but no reading of it agrees with the items before it in {attributes}"
