"""List the matches of rules in a corpus, with their context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from valdsl.corpus.store.loader import Corpus
from valdsl.debugging.sentences import format_sentence
from valdsl.dsl.grammar import Cue, Grammar
from valdsl.dsl.names import BUILT_IN
from valdsl.dsl.syntax import Has, PhraseType, Readings, find_all
from valdsl.extraction.coverage import measure_coverage
from valdsl.extraction.excerpts import Excerpts, find_sentence_indices, get_token_locations
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.engine import run_matcher
from valdsl.matcher.vm.tables import WATCH_MATCHES

_CONTEXT_TOKENS = 7  # on each side


@dataclass(frozen=True)
class ConcordanceLine:
    place: str
    left: str
    match: str
    right: str


def build_query_grammar(grammar: Grammar) -> Grammar:
    """Return the grammar for the query, its last rule. A query that names no phrase or mark runs alone."""
    query = grammar.rules[-1]
    needs_rules = (
        any(phrase_type.name not in BUILT_IN for phrase_type in find_all(PhraseType, query))
        or any(test.label for test in find_all(Readings, query))
        or any(find_all(Has, query))
    )
    return grammar if needs_rules else replace(grammar, rules=(query,), trees=None, cue=Cue())


def build_concordance(grammar: Grammar, rule_indices: Sequence[int], corpus: Corpus) -> Iterator[ConcordanceLine]:
    compiled = CompiledGrammar(replace(grammar, rules=grammar.rules[: max(rule_indices) + 1]), corpus.shards)
    for shard_index, shard_ref in enumerate(corpus.shards):
        shard = shard_ref.load()
        match_result = run_matcher(compiled, shard, dict.fromkeys(rule_indices, WATCH_MATCHES))
        if shard_index == 0:
            measure_coverage(match_result.vocabulary).check_corpus(grammar, corpus.documents)
        events = match_result.events[np.argsort(match_result.events["first"], kind="stable")]
        if not len(events):
            continue
        first, last = events["first"], events["last"]
        sentences = find_sentence_indices(shard, first)
        starts = np.maximum(first - _CONTEXT_TOKENS, shard.sentence_starts[sentences])
        excerpts = Excerpts(
            shard, sentences, starts, np.minimum(last + _CONTEXT_TOKENS + 1, shard.sentence_starts[sentences + 1])
        )
        spans = excerpts.get_spans(np.arange(len(events)), first, last)
        documents, _, tokens = get_token_locations(shard, first, sentences)
        rows = np.stack([documents, sentences, tokens, *spans], 1).tolist()
        for text, (document, sentence, token, start, stop) in zip(excerpts.texts.to_pylist(), rows, strict=True):
            yield ConcordanceLine(
                f"{corpus.documents[document]}:{format_sentence(shard, sentence)}:{token}",
                text[:start],
                text[start:stop],
                text[stop:],
            )
