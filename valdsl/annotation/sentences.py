"""Annotated text as objects. Tokens are numbered from 1 in each sentence, as in CoNLL-U."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from duckdb import DuckDBPyConnection

from valdsl.annotation.conversion import format_sentence_texts
from valdsl.corpus.store.loader import Corpus
from valdsl.database.schema import run_step


@dataclass(frozen=True)
class AnnotatedDependent:
    label: str
    is_argument: bool | None  # None if the lexicon lacks the predicate
    token: int | None  # the content word. This and the next three are None for a label with no word of its own
    head: str | None  # that word's lemma
    first_token: int | None
    last_token: int | None


@dataclass(frozen=True)
class AnnotatedPredicate:
    token: int
    lemma: str
    frame: str | None  # of its arguments; None if the lexicon lacks the predicate
    dependents: list[AnnotatedDependent]


@dataclass(frozen=True)
class AnnotatedSentence:
    document: str
    number: int  # in the document, from 1
    text: str
    forms: list[str]
    predicates: list[AnnotatedPredicate]


def load_annotated_sentences(connection: DuckDBPyConnection, corpus: Corpus) -> list[AnnotatedSentence]:
    predicates = defaultdict(list)
    for document, number, token, lemma, frame, rows in run_step(connection, "annotation/list_predicates").fetchall():
        dependents = [AnnotatedDependent(**row) for row in rows]
        predicates[document, number].append(AnnotatedPredicate(token, lemma, frame, dependents))
    sentences = []
    for shard in (shard_ref.load() for shard_ref in corpus.shards):
        forms = shard.forms.take(shard.word_forms[shard.words]).to_pylist()
        sentences += [
            AnnotatedSentence(corpus.documents[document], number, text, forms[start:stop], predicates[document, number])
            for document, number, text, (start, stop) in zip(
                shard.sentence_documents.tolist(),
                shard.sentence_numbers.tolist(),
                format_sentence_texts(shard).to_pylist(),
                pairwise(shard.sentence_starts.tolist()),
                strict=True,
            )
        ]
    return sentences
