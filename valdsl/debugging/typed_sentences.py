"""Parse the sentences that a user types, for `explain` and rule tests."""

import re
import unicodedata
from itertools import groupby

from valdsl.corpus.analyzers import DEFAULT_ANALYZER, create_analyzer, morfeusz, resolve_analyzer
from valdsl.corpus.blocks import MAX_SENTENCE_TOKENS, Reading, Token, decode_token
from valdsl.dsl.tagsets import Tagsets
from valdsl.util.errors import UsageError

_A_POLISH_TAG = "subst:sg:nom:f"
_EXPLICIT = re.compile(r"(?P<form>[^/]+)/(?P<readings>[^/]+/.+?)(@(?P<head>\d{1,4}):(?P<relation>\S+))?")


def has_plain_words(text: str) -> bool:
    return not all(map(_EXPLICIT.fullmatch, text.split()))


def is_analyzable(text: str, analyzer: str | None) -> bool:
    """Return whether `text` has only explicit tokens, or else `analyzer` is installed."""
    if not has_plain_words(text):
        return True
    if not analyzer or analyzer == DEFAULT_ANALYZER:
        return morfeusz.is_available()
    try:
        create_analyzer(resolve_analyzer(analyzer)).check_requirements(needs_trees=False)
    except UsageError:
        return False
    return True


def _analyze_text(text: str, spec: str, needs_trees: bool) -> list[list[Token]]:
    analyzer = create_analyzer(resolve_analyzer(spec))
    analyzer.check_requirements(needs_trees)
    sentences: list[list[Token]] = []
    for block in analyzer.analyze_document([text + "\n"], 0):
        for index, record in enumerate(block.records.take(block.words).to_pylist()):
            if block.starts_sentence[index]:
                sentences.append([])
            token = decode_token(record, bool(block.no_space_before[index]))
            sentences[-1].append(token._replace(head=int(block.heads[index])))
    return sentences


def parse_sentences(
    text: str, tagsets: Tagsets, analyzer: str | None = None, needs_trees: bool = False
) -> list[list[Token]]:
    """Parse plain words with `analyzer`, or `form/lemma/tag` tokens. Text with any explicit token is one sentence."""
    words = unicodedata.normalize("NFC", text.encode(errors="surrogateescape").decode(errors="replace")).split()
    if not words:
        raise UsageError("the sentence is empty")
    if analyzer and analyzer != DEFAULT_ANALYZER and has_plain_words(text):
        return _analyze_text(" ".join(words), analyzer, needs_trees)
    if has_plain_words(text) and tagsets.decode_tag(_A_POLISH_TAG) is None:
        raise UsageError(
            "plain words are analysed as Polish, which these rules are not for; "
            "write each as form/lemma/tag, or give --analyzer spacy:MODEL"
        )
    if has_plain_words(text) and not morfeusz.is_available():
        raise UsageError("plain words need Morfeusz, which is not installed; write each word as form/lemma/tag")
    if not any(map(_EXPLICIT.fullmatch, words)):
        return morfeusz.analyze_text(" ".join(words))
    tokens: list[Token] = []
    for is_plain, run in groupby(words, has_plain_words):
        if is_plain:
            tokens += [token for sentence in morfeusz.analyze_text(" ".join(run)) for token in sentence]
        else:
            tokens += map(_parse_explicit_token, run)
    if len(tokens) > MAX_SENTENCE_TOKENS:
        raise UsageError(f"a sentence may have {MAX_SENTENCE_TOKENS} tokens at most")
    if invalid_token := next((token for token in tokens if token.head > len(tokens)), None):
        raise UsageError(
            f"the parent of `{invalid_token.orth}` is word {invalid_token.head}, and the sentence has {len(tokens)}"
        )
    return [tokens]


def _parse_explicit_token(word: str) -> Token:
    parts = _EXPLICIT.fullmatch(word)
    assert parts
    alternatives = parts["readings"].split("|")
    readings, base = [], ""
    for alternative in alternatives:
        explicit_base, _, tag = alternative.rpartition("/")
        base = explicit_base or base
        readings.append(Reading(base, tag.removesuffix("*"), tag.endswith("*") or len(alternatives) == 1))
    return Token(parts["form"], tuple(readings), head=int(parts["head"] or -1), relation=parts["relation"] or "")
