"""One shard's cues, with their lemmas, labels and frames as strings. Shards are processed in parallel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from valdsl.dsl.grammar import Field, Template
from valdsl.dsl.syntax import EMPTY_FRAME, STRING_ATTRIBUTES, WORD_ATTRIBUTES
from valdsl.extraction.coverage import Coverage, measure_coverage
from valdsl.matcher.engine import MatchResult
from valdsl.matcher.strings import apply_rewrites
from valdsl.matcher.vm import tables as vm
from valdsl.matcher.vocabulary import ShardVocabulary
from valdsl.util.arrays import Array, compute_offsets, expand_runs, factorize_keys, hash_strings, mix_bits


@dataclass(frozen=True)
class ShardCues:
    """A cue with alternative frames has one row in `cues` and several *shares*. Lemmas and labels index `texts`."""

    cues: vm.Table
    arguments: vm.Table
    counted: Array  # for each argument, whether it is part of the frame
    share_cues: Array
    share_frames: Array
    frames: pa.StringArray
    texts: pa.StringArray
    bases: pa.StringArray
    rule_hits: Array
    line_hits: Array
    skipped: Array
    coverage: Coverage


def extract_cues(result: MatchResult) -> ShardCues:
    vocabulary, cues, arguments = result.vocabulary, result.cues, result.arguments
    grammar = vocabulary.compiled.grammar
    text_ids, texts = _format_texts(vocabulary, result.texts)
    cues["lemma"], arguments["label"] = text_ids[cues["lemma"]], text_ids[arguments["label"]]
    arguments["note"] = np.append(text_ids, vm.NONE)[arguments["note"]]
    counted = _find_counted_arguments(arguments) if grammar.trees else np.ones(len(arguments), bool)
    share_cues, share_frames, frames = _build_frames(cues, arguments, counted, texts, grammar.cue.distinct)
    state = result.state
    return ShardCues(
        *(cues, arguments, counted, share_cues, share_frames, frames, texts, vocabulary.bases),
        *(state.rule_hits, state.line_hits, state.skipped, measure_coverage(vocabulary)),
    )


def _format_texts(vocabulary: ShardVocabulary, rows: vm.Table) -> tuple[Array, Any]:
    """Return each row's index among the sorted distinct strings that `rows` format to, and those strings."""
    text_ids, representatives = factorize_keys(rows)
    distinct = rows[representatives]
    by_template = np.argsort(distinct[:, 0], kind="stable")
    formatted = [pa.array([], pa.string())]
    for (template, is_lemma), template_id in vocabulary.compiled.templates.items():
        if len(values := distinct[distinct[:, 0] == template_id, 1:]):
            formatted.append(_format_template(vocabulary, template, is_lemma, values))
    strings = pa.concat_arrays(formatted).take(np.argsort(by_template))
    texts = strings.unique().sort()
    return pc.index_in(strings, texts).to_numpy()[text_ids], texts


def _format_template(vocabulary: ShardVocabulary, template: Template, is_lemma: bool, values: Array) -> Any:
    """Return the string for each row of `values`, which has the values of `template`'s fields."""
    compiled, parts, columns = vocabulary.compiled, [pa.repeat("", len(values))], iter(values.T)
    for part in template:
        if isinstance(part, str):
            parts.append(part)
            continue
        text, *further_words = (
            _get_field_strings(vocabulary, part, next(columns)) for _ in range(compiled.count_field_words(part))
        )
        for word in further_words:
            text = pc.coalesce(pc.binary_join_element_wise(text, word, " "), text)
        if not is_lemma:
            text = pc.replace_substring(text, "+", "＋")  # `+` would split a label in two
        text = pc.binary_join_element_wise(part.prefix, text, part.suffix, "")
        parts.append(text.fill_null("" if part.is_optional else "?"))
    rewrites = compiled.grammar.lemma_rewrites if is_lemma else compiled.grammar.label_rewrites
    strings = apply_rewrites(pc.binary_join_element_wise(*parts, ""), rewrites)
    return pc.if_else(pc.equal(strings, ""), "?", strings)


def _get_field_strings(vocabulary: ShardVocabulary, field: Field, values: Array) -> Any:
    """Return the strings that the VM's `values` of `field` stand for, with null for NONE."""
    is_missing = values == vm.NONE
    if field.attribute in STRING_ATTRIBUTES:
        strings, word_indices = vocabulary.get_strings(field.attribute)
        values = word_indices[values] if field.attribute in WORD_ATTRIBUTES else values
    else:
        strings = pa.array(vocabulary.compiled.grammar.tagsets.attributes[field.attribute], pa.string())
    return strings.take(pa.array(values, mask=is_missing))


def _find_counted_arguments(arguments: vm.Table) -> Array:
    """Return a mask that is false for each conjunct whose label an earlier conjunct has."""
    order = np.lexsort((arguments["label"], arguments["cue"].astype(np.int64) << 32 | arguments["group"]))
    is_first = np.arange(len(order)) == 0
    for name in ("cue", "group", "label"):
        is_first[1:] |= np.diff(arguments[name][order]) != 0
    counted = np.zeros(len(arguments), bool)
    counted[order] = is_first
    return counted


def _build_frames(
    cues: vm.Table, arguments: vm.Table, counted: Array, texts: Any, distinct: bool
) -> tuple[Array, Array, Any]:
    share_cues, _ = expand_runs(cues["shares"])
    rows = np.flatnonzero(counted)
    shares = cue_indices = arguments["cue"].take(rows)
    if len(share_cues) > len(cues):
        # Most cues have one share, so only the others' arguments are repeated for each share that has them.
        share_counts, shares = cues["shares"].take(cue_indices), compute_offsets(cues["shares"]).take(cue_indices)
        single, shared = np.flatnonzero(share_counts == 1), np.flatnonzero(share_counts > 1)
        owners, share = expand_runs(share_counts.take(shared))
        repeats = shared.take(owners)
        choices = arguments.take(rows.take(repeats))
        is_selected = share // choices["stride"] % choices["choices"] == choices["choice"]
        shares = np.concatenate([shares.take(single), (shares.take(repeats) + share)[is_selected]])
        rows = rows.take(np.concatenate([single, repeats[is_selected]]))
    labels = arguments["label"].take(rows)
    keys = np.sort(shares.astype(np.int64) << 32 | labels)
    if distinct:
        keys = keys.compress(np.diff(keys, prepend=-1) != 0)
    starts = compute_offsets(np.bincount(keys >> 32, minlength=len(share_cues)))
    labels = (keys & 0xFFFFFFFF).astype(np.int32)
    # Frames are compared by the sum of their labels' hashes, so that only the distinct ones are spelled out.
    hash_sums = np.zeros(len(labels) + 1, np.uint64)
    np.cumsum(mix_bits(hash_strings(texts)).take(labels), out=hash_sums[1:])
    frame_ids, representatives = factorize_keys(np.diff(hash_sums.take(starts)))
    label_lists = pa.ListArray.from_arrays(starts, labels).take(representatives)
    label_texts = pa.ListArray.from_arrays(label_lists.offsets, texts.take(label_lists.values))
    frames = pc.binary_join(label_texts, "+").dictionary_encode()  # a label may itself contain `+`
    names = pc.if_else(pc.equal(frames.dictionary, ""), EMPTY_FRAME, frames.dictionary)
    return share_cues, frames.indices.to_numpy().take(frame_ids), names
