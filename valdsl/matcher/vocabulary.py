"""A shard's word types as the VM's tables. Each predicate is evaluated once for each reading class."""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.corpus.shard import Shard
from valdsl.dsl.syntax import (
    LEMMA_PRIOR,
    LEMMA_PRIOR_VALUES,
    STRING_ATTRIBUTES,
    WORD_ATTRIBUTES,
    And,
    Compare,
    IsChosen,
    Not,
    Or,
    Predicate,
)
from valdsl.matcher.compiler.agreement import View
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.lemma_priors import find_low_priors
from valdsl.matcher.strings import apply_rewrites, classify_literals, evaluate_comparison
from valdsl.matcher.vm import tables as vm
from valdsl.util.arrays import (
    Array,
    BoolArray,
    compute_offsets,
    dictionary_encode,
    expand_runs,
    factorize_keys,
)

_CLASSIFIED_ATTRIBUTES = (*WORD_ATTRIBUTES, "base", LEMMA_PRIOR)

# Returns the table that is cached for a shard under a key, and calls the function if there is none.
TableLoader = Callable[[str, Callable[[], pa.Table]], pa.Table]


class ShardVocabulary:
    def __init__(
        self,
        compiled: CompiledGrammar,
        shard: Shard,
        low_priors: BoolArray | None = None,
        load_table: TableLoader | None = None,
    ) -> None:
        """`low_priors` is the result of `find_low_priors`, if the caller has it."""
        self.compiled, self.shard, self._low_priors = compiled, shard, low_priors
        self._tagsets = compiled.grammar.tagsets
        self._compares = compiled.compares
        self._predicate_values: dict[Predicate, Array] = {}
        self._value_columns: dict[str, Array] = {}
        self._string_classes: dict[str, Array] = {}  # for each attribute, the class of each word type or reading
        self._string_results: dict[Compare, Array] = {}  # for each class of the comparison's attribute
        self._class_strings: dict[str, Array] = {}  # for each attribute, the string class of each reading class
        decoded = [self._tagsets.decode_tag(tag) for tag in shard.tags.to_pylist()]
        self.stray_tags = np.array([readings is None for readings in decoded], bool)
        self._features = [features for readings in decoded for features in readings or [{}]]
        tag_reading_counts = np.array([len(readings or [{}]) for readings in decoded], np.int32)
        self._tag_offsets = compute_offsets(tag_reading_counts)  # into `_features`
        self._load_regex_results(load_table)
        self._classify_readings(tag_reading_counts)

    def _load_regex_results(self, load_table: TableLoader | None) -> None:
        """Set the cleaned bases and the matches of regular expressions. They are slow, and few edits change them."""
        grammar = self.compiled.grammar
        compares = [c for c in self._compares if c.regex is not None and c.attribute in _CLASSIFIED_ATTRIBUTES]
        compares.sort(key=repr)

        def evaluate_regexes() -> pa.Table:
            self._clean_bases()
            matches = (evaluate_comparison(self.get_strings(compare.attribute)[0], compare) for compare in compares)
            columns = [self.bases, self._reading_bases, *matches]
            lists = [pa.ListArray.from_arrays([0, len(column)], column) for column in columns]
            return pa.table(lists, [str(index) for index in range(len(lists))])

        if load_table and (grammar.base_cleanups or compares):
            table = load_table(repr((grammar.base_cleanups, grammar.tagsets, compares)), evaluate_regexes)
        else:
            table = evaluate_regexes()
        self.bases, *columns = (column.chunk(0).values for column in table.columns)
        self._reading_bases, *matches = (column.to_numpy(zero_copy_only=False) for column in columns)
        self._regex_matches = dict(zip(compares, matches, strict=True))

    def _clean_bases(self) -> None:
        self.bases, self._reading_bases = self.shard.bases, self.shard.reading_bases
        for cleanup in self.compiled.grammar.base_cleanups:
            if cleanup.source == "base" and cleanup.condition == And():
                self.bases = apply_rewrites(self.bases, cleanup.rewrites)
            elif len(readings := np.flatnonzero(self.select_readings(cleanup.condition))):
                strings, indices = self._get_reading_strings(cleanup.source)
                self._reading_bases = self._reading_bases.copy()
                rewritten = apply_rewrites(strings.take(indices[readings]), cleanup.rewrites)
                self._reading_bases[readings] = len(self.bases) + np.arange(len(readings))
                self.bases = pa.concat_arrays([self.bases, rewritten])
        if self.bases is not self.shard.bases:
            self.bases, ids = dictionary_encode(self.bases)
            self._reading_bases = ids.take(self._reading_bases)

    def _get_reading_strings(self, attribute: str) -> tuple[Any, Array]:
        strings, indices = self.get_strings(attribute)
        return strings, np.repeat(
            indices, np.diff(self.shard.reading_starts)
        ) if attribute in WORD_ATTRIBUTES else indices

    def select_readings(self, predicate: Predicate, candidates: Array | None = None) -> Array:
        """Return a mask of the shard's readings, among `candidates`, that satisfy `predicate`. It needs no classes."""
        mask = np.ones(len(self._reading_bases), bool) if candidates is None else candidates
        match predicate:
            case _ if not mask.any():  # skips the regular expressions of other languages' rules
                return mask
            case Not(part):
                return mask & ~self.select_readings(part, mask)
            case And(parts):
                return reduce(lambda selected, part: self.select_readings(part, selected), parts, mask)
            case Or(parts):
                return reduce(np.logical_or, (self.select_readings(part, mask) for part in parts))
            case Compare(attribute) if attribute in STRING_ATTRIBUTES:
                strings, indices = self._get_reading_strings(attribute)
                return mask & evaluate_comparison(strings, predicate)[indices]
        assert isinstance(predicate, Compare)
        values = pa.array([features.get(predicate.attribute) for features in self._features], pa.string())
        results = evaluate_comparison(values, predicate).astype(bool)  # a missing value gives None
        return mask & np.logical_or.reduceat(results, self._tag_offsets[:-1])[self.shard.reading_tags]

    @cached_property
    def _lower_forms(self) -> Any:
        return pc.utf8_lower(self.shard.forms)

    def get_strings(self, attribute: str) -> tuple[Any, Array]:
        """Return `attribute`'s strings and their index for each word type or, if it is a reading's, each reading."""
        shard = self.shard
        if attribute == "lower":
            return self._lower_forms, shard.word_forms
        if attribute == LEMMA_PRIOR:
            if self._low_priors is None:
                self._low_priors = find_low_priors(shard, self.compiled.lemma_counts)
            return pa.array(LEMMA_PRIOR_VALUES), self._low_priors.view(np.int8)
        return {
            "orth": (shard.forms, shard.word_forms),
            "rel": (shard.relations, shard.word_relations),
            "misc": (shard.miscs, shard.word_miscs),
            "base": (self.bases, self._reading_bases),
            "tag": (shard.tags, shard.reading_tags),
        }[attribute]

    def find_present_attributes(self) -> set[str]:
        """Return the attributes that at least one token of the shard has a value for."""
        shard = self.shard
        present = {"orth", "lower", LEMMA_PRIOR}.union(*self._features)
        columns = {"rel": shard.relations, "misc": shard.miscs, "base": shard.bases, "tag": shard.tags}
        for attribute, distinct_values in columns.items():
            if any(value.strip() not in ("", "_") for value in distinct_values[:4].to_pylist()):
                present.add(attribute)
        return present

    def _classify_strings(self, attribute: str) -> Array | None:
        """Return the index of `get_strings`, merged where no test distinguishes the strings; None if none tests it."""
        compares = [compare for compare in self._compares if compare.attribute == attribute]
        if not compares:
            return None
        strings, index = self.get_strings(attribute)
        literals, literal_classes, memberships = classify_literals(compares)
        literal_classes = literal_classes.take(pc.index_in(strings, literals).fill_null(len(literals)).to_numpy())
        matches = {compare: self._regex_matches[compare] for compare in compares if compare.regex is not None}
        classes = literal_classes
        for is_match in matches.values():
            classes = (
                factorize_keys(classes)[0].astype(np.int64) if classes.max() >= 2**61 else classes
            ) * 2 + is_match
        classes, representatives = factorize_keys(classes)
        self._string_results |= zip(compares, memberships[:, literal_classes[representatives]], strict=True)
        self._string_results |= {compare: is_match[representatives] for compare, is_match in matches.items()}
        self._string_classes[attribute] = classes.take(index)
        return self._string_classes[attribute]

    def _classify_readings(self, tag_reading_counts: Array) -> None:
        shard = self.shard
        counts = np.diff(shard.reading_starts)
        word_classes = None
        for attribute in WORD_ATTRIBUTES:
            if (classes := self._classify_strings(attribute)) is not None:
                word_classes = (
                    classes if word_classes is None else factorize_keys(_combine_keys(word_classes, classes))[0]
                )
        keys = 2 * shard.reading_tags + shard.reading_chosen
        for attribute in ("base", LEMMA_PRIOR):
            if (classes := self._classify_strings(attribute)) is not None:
                keys = _combine_keys(keys, classes)
        if word_classes is not None:
            keys = _combine_keys(keys, np.repeat(word_classes, counts))
        reading_classes, representatives = factorize_keys(keys)

        # A tag such as `subst:pl:nom.acc:f` stands for several readings, and so for several classes.
        reading_counts = tag_reading_counts[shard.reading_tags[representatives]]
        source, offset = expand_runs(reading_counts)
        self._class_readings = representatives[source]
        self._class_words = np.searchsorted(shard.reading_starts, self._class_readings, "right") - 1
        self._class_features = self._tag_offsets[shard.reading_tags[self._class_readings]] + offset
        for attribute, classes in self._string_classes.items():
            rows = self._class_words if attribute in WORD_ATTRIBUTES else self._class_readings
            self._class_strings[attribute] = classes[rows].astype(np.intp)  # NumPy would convert it for each use
        self._reading_starts, self._reading_classes, self._expanded_bases = (
            shard.reading_starts,
            reading_classes,
            self._reading_bases,
        )
        if len(source) > len(reading_counts):
            self._reading_starts = compute_offsets(reading_counts[reading_classes])[shard.reading_starts]
            source, offset = expand_runs(reading_counts[reading_classes])
            self._reading_classes, self._expanded_bases = (
                compute_offsets(reading_counts)[reading_classes[source]] + offset,
                self._expanded_bases[source],
            )

    def _get_attribute_values(self, attribute: str) -> Array:
        """Return each reading class's index among the declared values of `attribute`, or NONE."""
        if attribute == "tag":
            return self.shard.reading_tags[self._class_readings]
        if attribute not in self._value_columns:
            ids: dict[str | None, int] = {value: n for n, value in enumerate(self._tagsets.attributes[attribute])}
            column = [ids.get(features.get(attribute), vm.NONE) for features in self._features]
            self._value_columns[attribute] = np.array(column, np.intp)[self._class_features]
        return self._value_columns[attribute]

    def _get_predicate_values(self, predicate: Predicate) -> Array:
        if (values := self._predicate_values.get(predicate)) is None:
            values = self._predicate_values[predicate] = self._evaluate_predicate(predicate)
        return values

    def _evaluate_predicate(self, predicate: Predicate) -> Any:
        match predicate:
            case IsChosen():
                return self.shard.reading_chosen[self._class_readings]
            case Not(part):
                return ~self._get_predicate_values(part)
            case And(parts):
                return reduce(
                    np.logical_and, map(self._get_predicate_values, parts), np.ones(len(self._class_words), bool)
                )
            case Or(parts):
                return reduce(np.logical_or, map(self._get_predicate_values, parts))
        if predicate.attribute == "tag":
            return evaluate_comparison(self.shard.tags, predicate).take(self._get_attribute_values("tag"))
        if predicate.attribute in STRING_ATTRIBUTES:
            return self._string_results[predicate].take(self._class_strings[predicate.attribute])
        declared = evaluate_comparison(pa.array(self._tagsets.attributes[predicate.attribute], pa.string()), predicate)
        return np.append(declared, False).take(self._get_attribute_values(predicate.attribute))

    def _get_tuple_set_ids(self, view: View) -> Array:
        """Return for each class the index of its set among those that `build_tuple_sets` makes for `view`."""
        names = [name for name, binds in view if binds]
        sizes = [len(self._tagsets.attributes[name]) + 1 for name in names]
        return np.ravel_multi_index([self._get_attribute_values(name) + 1 for name in names], sizes)

    def describe_reading(self, reading: int) -> tuple[str, str, bool]:
        """Return the base and tag of a reading of the VM's tables, and whether it is the tagger's."""
        reading_class, base = self._reading_classes[reading], self._expanded_bases[reading]
        source = self._class_readings[reading_class]
        tag = self.shard.tags[self.shard.reading_tags[source]].as_py()
        if len(self._tagsets.decode_tag(tag) or ()) > 1:
            tag = ":".join(self._features[self._class_features[reading_class]].values())
        return self.bases[base].as_py(), " ".join(tag.split()), bool(self.shard.reading_chosen[source])

    def build_tables(self) -> vm.Vocabulary:
        compiled, shard, class_count = self.compiled, self.shard, len(self._class_words)
        bit_bytes = np.zeros((8 * compiled.bit_set_width, class_count), np.uint8)
        for predicate, bit in compiled.predicates.items():
            bit_bytes[bit // 8] |= self._get_predicate_values(predicate).view(np.uint8) * np.uint8(1 << bit % 8)
        class_tuples = np.empty((class_count, len(compiled.views)), np.int32)
        for index, view in enumerate(compiled.views):
            class_tuples[:, index] = compiled.view_offsets[index] + self._get_tuple_set_ids(view)
        values = np.empty((class_count, len(compiled.columns)), np.int32)
        for attribute, column in compiled.columns.items():
            values[:, column] = self._get_attribute_values(attribute)
        return vm.Vocabulary(
            words=shard.words,
            heads=shard.heads,
            sentence_starts=shard.sentence_starts,
            reading_starts=self._reading_starts,
            reading_classes=self._reading_classes.astype(np.int32, copy=False),
            reading_bases=self._expanded_bases,
            blank_base=np.array([self.bases.index("").as_py()], np.int32),
            class_bits=np.ascontiguousarray(bit_bytes.T).view(np.int64),
            values=values,
            class_tuples=class_tuples,
        )


def _combine_keys(first: Array, second: Array) -> Array:
    """Return one integer key for each pair of non-negative integers."""
    if int(first.max()) >= 2**31:
        first, _ = factorize_keys(first)
    factor = int(second.max()) + 1
    keys = np.multiply(first, factor, dtype=np.int32 if (int(first.max()) + 1) * factor < 2**31 else np.int64)
    keys += second
    return keys
