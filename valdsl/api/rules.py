"""Debug a rule file: `check`, `explain` and `find`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from valdsl.api.inputs import (
    Conditions,
    Parameters,
    Paths,
    Reporter,
    load_rule_file,
    read_corpus,
    resolve_corpus_paths,
    to_paths,
)
from valdsl.corpus.store.loader import Corpus
from valdsl.debugging.concordance import ConcordanceLine, build_concordance, build_query_grammar
from valdsl.debugging.rule_tests import CheckResult, check_rules
from valdsl.debugging.sentences import load_sentence
from valdsl.debugging.trace import Explanation, explain_sentence, find_rule_indices
from valdsl.debugging.typed_sentences import parse_sentences
from valdsl.dsl.grammar import RuleFile
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.util.errors import UsageError, ValdslError
from valdsl.util.workers import Workers


def check(
    rules: str | Path,
    *,
    corpus: Paths = (),
    analyzer: str | None = None,
    where: Conditions = (),
    parameters: Parameters = None,
    skip_bad_files: bool = False,
    reporter: Reporter | None = None,
) -> CheckResult:
    """Compile a rule file, run its tests, and compare its attributes with `corpus`, or its own corpus or sample."""
    rule_file = load_rule_file(rules, parameters, analyzer=analyzer)
    reporter = reporter or Reporter()
    loaded_corpus = None
    explicit_paths = to_paths(corpus)
    if explicit_paths or rule_file.corpus or rule_file.sample:
        paths = resolve_corpus_paths(rule_file, explicit_paths)
        try:  # `sample=None` suppresses the note about the bundled sample
            loaded_corpus = _load_corpus(replace(rule_file, sample=None), paths, reporter, skip_bad_files, where)
        except ValdslError as error:
            if explicit_paths:
                raise
            reporter.note(f"The attributes are not checked against the corpus: {error}")
    return check_rules(rule_file, loaded_corpus)


def explain(
    rules: str | Path,
    text: str | None = None,
    *,
    at: str | None = None,
    corpus: Paths = (),
    analyzer: str | None = None,
    where: Conditions = (),
    rule: str | None = None,
    parameters: Parameters = None,
    skip_bad_files: bool = False,
    reporter: Reporter | None = None,
) -> list[Explanation]:
    """Trace the rules on each sentence of `text`, or on the corpus sentence `at`, with the failures of `rule`."""
    rule_file = load_rule_file(rules, parameters, analyzer=analyzer)
    rule_indices = find_rule_indices(rule_file.grammar, rule) if rule else []
    shards = []
    if text is not None and at is None:
        sentences = parse_sentences(text, rule_file.grammar.tagsets, rule_file.analyzer, bool(rule_file.grammar.trees))
    elif at is not None and text is None:
        loaded_corpus = _load_corpus(rule_file, corpus, reporter, skip_bad_files, where)
        sentences, shards = [load_sentence(loaded_corpus, at)], loaded_corpus.shards
    else:
        raise UsageError("give either a sentence, or a corpus location with --at")
    if rule_file.grammar.trees and any(token.head < 0 for sentence in sentences for token in sentence):
        raise UsageError(
            "these rules need a tree: write each word as form/lemma/tag@parent:relation, or give --analyzer spacy:MODEL"
        )
    compiled_grammar = CompiledGrammar(rule_file.grammar, shards)
    return [explain_sentence(compiled_grammar, sentence, rule_indices) for sentence in sentences]


def find(
    rules: str | Path,
    pattern: str | None = None,
    *,
    rule: str | None = None,
    corpus: Paths = (),
    analyzer: str | None = None,
    where: Conditions = (),
    parameters: Parameters = None,
    skip_bad_files: bool = False,
    reporter: Reporter | None = None,
) -> Iterator[ConcordanceLine]:
    """Return an iterator over the matches of `pattern`, or of the rule named `rule`, in corpus order."""
    if (pattern is None) == (rule is None):
        raise UsageError("give either a pattern, or a rule's name with --rule")
    rule_file = load_rule_file(rules, parameters, pattern, analyzer)
    grammar = rule_file.grammar if rule else build_query_grammar(rule_file.grammar)
    rule_indices = find_rule_indices(grammar, rule) if rule else [len(grammar.rules) - 1]
    return build_concordance(grammar, rule_indices, _load_corpus(rule_file, corpus, reporter, skip_bad_files, where))


def _load_corpus(
    rule_file: RuleFile, corpus: Paths, reporter: Reporter | None, skip_bad_files: bool, where: Conditions
) -> Corpus:
    paths = resolve_corpus_paths(rule_file, corpus)
    with Workers() as workers:
        return read_corpus(rule_file, paths, workers, reporter or Reporter(), skip_bad_files, where)
