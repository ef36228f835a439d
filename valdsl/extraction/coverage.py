"""Checks that a corpus has what the rules need: their tagset, lemmas and trees."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from valdsl.dsl.grammar import Agreement, CueLine, Field, Grammar, Rule, TreeStatement
from valdsl.dsl.loader import is_shipped
from valdsl.dsl.syntax import NEVER, Compare, find_all
from valdsl.extraction.excerpts import find_sentence_indices, get_token_locations
from valdsl.matcher.vocabulary import ShardVocabulary
from valdsl.util.errors import DataError, SourceLocation

_MAX_SHOWN_TAGS = 5
_MAX_UNKNOWN_TAG_SHARE = 0.1  # of all tokens; above this, the corpus uses another tagset
_TOLERATED_UNKNOWN_TAGS = 10
_MAX_ERROR_SHARE = 0.05


@dataclass
class Coverage:
    token_count: int = 0
    unknown_tag_count: int = 0
    stray_tags: dict[str, tuple[int, ...]] = field(default_factory=dict)  # the first few, and where they first occur
    has_tags: bool = False
    has_lemmas: bool = False
    has_trees: bool = False
    attributes: set[str] = field(default_factory=set)  # those that at least one token has a value for
    # For each `corpus error` that some token passes, by its index: their count, and the first one's form and location.
    error_counts: Counter[int] = field(default_factory=Counter)
    error_examples: dict[int, tuple[str, int, int, int]] = field(default_factory=dict)

    def merge_from(self, other: "Coverage") -> None:
        self.error_counts.update(other.error_counts)
        self.error_examples = other.error_examples | self.error_examples
        self.token_count += other.token_count
        self.unknown_tag_count += other.unknown_tag_count
        for tag, location in other.stray_tags.items():
            if len(self.stray_tags) < _MAX_SHOWN_TAGS:
                self.stray_tags.setdefault(tag, location)
        self.has_tags |= other.has_tags
        self.has_lemmas |= other.has_lemmas
        self.has_trees |= other.has_trees
        self.attributes |= other.attributes

    def find_missing_attributes(self, grammar: Grammar) -> dict[str, SourceLocation | None]:
        """Return the attributes that the user's rules test and no token has, each with its first statement, if any.

        Shipped rules are exempt: they serve many corpora, each of which has only some of the attributes.
        """
        tree_statements = grammar.trees.statements if grammar.trees else ()
        statements: list[Rule | CueLine | TreeStatement] = [*tree_statements, *grammar.rules, *grammar.cue.lines]
        shipped_files = {file for file in {line.location.file for line in statements} if is_shipped(Path(file))}
        locations: dict[str, SourceLocation | None] = {}
        if not shipped_files:  # then the tests that record no location are the user's too
            cue = replace(grammar.cue, gold_argument=NEVER, gold_adjunct=NEVER)  # only a test treebank needs gold marks
            locations = dict.fromkeys(_find_attributes(replace(grammar, cue=cue)))
        for statement in reversed(statements):
            if statement.location.file not in shipped_files:
                locations |= dict.fromkeys(_find_attributes(statement), statement.location)
        return {name: locations[name] for name in sorted(locations.keys() - self.attributes)}

    def check_corpus_errors(self, grammar: Grammar, documents: list[str]) -> list[str]:
        """Raise the first `corpus error` that holds for more than `_MAX_ERROR_SHARE` of the tokens; warn of others."""
        warnings = []
        for index, count in sorted(self.error_counts.items()):
            example, document, sentence, token = self.error_examples[index]
            evidence = (
                f"{count:,} of {self.token_count:,} tokens, such as {example} in {documents[document]}, "
                f"sentence {sentence}, token {token}"
            )
            message = grammar.corpus_errors[index][1]
            if count > _MAX_ERROR_SHARE * self.token_count:
                raise DataError(f"{message}\n  This holds for {evidence}")
            warnings.append(f"For {evidence}, {message}.")
        return warnings

    def check_corpus(self, grammar: Grammar, documents: list[str]) -> list[str]:
        """Raise an error if the corpus does not suit the rules; otherwise return warnings."""
        file = documents[0] if len(documents) == 1 else None
        if grammar.trees and not self.has_trees:
            raise DataError("these rules need dependency trees, and the corpus has none", file)
        warnings = self.check_corpus_errors(grammar, documents)
        if grammar.tagsets.by_name and not self.has_tags:
            raise DataError("these rules need tags, and the corpus has none", file)
        tags = "".join(
            f"\n  `{' '.join(tag.split())}` in {documents[document]}, sentence {sentence}, token {token}"
            for tag, (document, sentence, token) in self.stray_tags.items()
        )
        names = ", ".join(grammar.tagsets.by_name)
        unknown = (
            f"{self.unknown_tag_count:,} of {self.token_count:,} tokens have a tag outside the rules' tagset ({names})"
        )
        if self.unknown_tag_count > min(
            max(_MAX_UNKNOWN_TAG_SHARE * self.token_count, _TOLERATED_UNKNOWN_TAGS), self.token_count / 2
        ):
            raise DataError(f"the corpus uses another tagset: {unknown}, such as{tags}")
        if not self.has_lemmas and grammar.uses_lemmas:
            raise DataError("these rules need lemmas, and the corpus has none", file)
        if tags:
            warnings.append(f"{unknown}; no test on a tagset's attribute sees those readings. The first are{tags}")
        if missing := self.find_missing_attributes(grammar):
            listed = ", ".join(f"`{name}`" for name in missing)
            warnings.append(f"The rules test attributes that no token of the corpus has: {listed}.")
        return warnings


def _find_attributes(statement: object) -> set[str]:
    """Return the attributes that the tests, agreements and label templates in `statement` read."""
    return (
        {compare.attribute for compare in find_all(Compare, statement)}
        | {template_field.attribute for template_field in find_all(Field, statement)}
        | {name for agreement in find_all(Agreement, statement) for name in agreement.attributes}
    )


def measure_coverage(vocabulary: ShardVocabulary) -> Coverage:
    shard = vocabulary.shard
    coverage = Coverage(
        token_count=len(shard.words),
        has_tags=pc.any(pc.not_equal(pc.utf8_trim_whitespace(shard.tags), "")).as_py(),
        has_lemmas=any(base not in ("", "_") for base in shard.bases[:3].to_pylist()),
        has_trees=bool(shard.heads.max() > 0),
        attributes=vocabulary.find_present_attributes(),
    )
    for index, (condition, _) in enumerate(vocabulary.compiled.grammar.corpus_errors):
        word_mask = np.logical_or.reduceat(vocabulary.select_readings(condition), shard.reading_starts[:-1])
        if len(tokens := np.flatnonzero(word_mask[shard.words])):
            word, first_token = shard.words[tokens[0]], tokens[:1]
            form, relation = shard.forms[shard.word_forms[word]], shard.relations[shard.word_relations[word]].as_py()
            location = get_token_locations(shard, first_token, find_sentence_indices(shard, first_token))
            document, sentence, token = np.concatenate(location).tolist()
            coverage.error_counts[index] = len(tokens)
            coverage.error_examples[index] = (
                f"`{form}`" + f" (`{relation}`)" * bool(relation),
                document,
                sentence,
                token,
            )
    if vocabulary.stray_tags.any():
        unknown = np.where(vocabulary.stray_tags[shard.reading_tags], shard.reading_tags, -1)
        token_tags = np.maximum.reduceat(unknown, shard.reading_starts[:-1])[shard.words]
        tokens = np.flatnonzero(token_tags >= 0)
        first_tokens = np.sort(tokens[np.unique(token_tags[tokens], return_index=True)[1]])[:_MAX_SHOWN_TAGS]
        locations = np.stack(
            get_token_locations(shard, first_tokens, find_sentence_indices(shard, first_tokens)), 1
        ).tolist()
        coverage.unknown_tag_count = len(tokens)
        coverage.stray_tags = dict(
            zip(shard.tags.take(token_tags[first_tokens]).to_pylist(), map(tuple, locations), strict=True)
        )
    return coverage
