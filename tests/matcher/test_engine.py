from dataclasses import replace

import numpy as np
import pytest

import valdsl
from valdsl.corpus.blocks import MAX_SENTENCE_TOKENS, Reading, Token
from valdsl.corpus.shard import build_shard
from valdsl.dsl.loader import load_rules
from valdsl.matcher import engine
from valdsl.matcher.compiler.program import CompiledGrammar
from valdsl.matcher.jit import loader
from valdsl.selection import METHOD_CATALOG
from valdsl.util.errors import DataError


@pytest.mark.parametrize(
    ("pattern", "hits"),
    [("[]? " * 20 + '"a" "absent"', 0), ('([]* []*)* "a" "absent" agree case', 0), ('("a" | "a" "a")+ before "b"', 1)],
)
def test_exponential_patterns_terminate(tmp_path, pattern, hits):
    (tmp_path / "r.vrules").write_text(f'use "tagsets/polish"\nrule X: {pattern}')
    words = [Token(form, (Reading(form, "subst:sg:nom.acc:n", True),)) for form in ("absent", "a", "b")]
    shard = build_shard([[words[0], *[words[1]] * (MAX_SENTENCE_TOKENS - 2), words[2]]])
    result = engine.run_matcher(
        CompiledGrammar(load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar), shard, native=True
    )
    assert result.state.rule_hits.tolist() == [hits]


def test_small_input_runs_natively_only_if_machine_code_is_cached(tmp_path, monkeypatch):
    compiled = CompiledGrammar(load_rules("g2", methods=METHOD_CATALOG).grammar)
    engine.run_matcher(compiled, build_shard([[Token("a", (Reading("a", "conj", True),))]]), native=True)
    monkeypatch.setattr(loader, "_loaded", [])
    assert engine.should_run_natively(compiled, 1)
    monkeypatch.setattr(loader, "get_compile_cache_directory", lambda: tmp_path)
    assert not engine.should_run_natively(compiled, 1)


@pytest.mark.parametrize("native", [False, True])
def test_shard_is_rerun_after_table_overflow(tmp_path, native):
    rules = 'rule V: []\ncue V: add "x" if [] add "y" if [] add "z" if [] add "w" if []'
    (tmp_path / "r.vrules").write_text(rules)
    shard = build_shard([[Token("a", (Reading("a", "", True),))]] * 50)
    result = engine.run_matcher(
        CompiledGrammar(load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar), shard, native=native
    )
    assert np.bincount(result.arguments["cue"]).tolist() == [4] * 50


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("entry_count", [2, 128, 256, 1024])
def test_results_do_not_depend_on_hash_table_capacity(monkeypatch, native, entry_count):
    monkeypatch.setattr(engine, "should_run_natively", lambda *_: native)
    monkeypatch.setattr(engine, "_HASH_ENTRIES", entry_count)
    result = valdsl.check("g2")
    assert result.failed == []
    assert result.passed + result.skipped > 0


@pytest.mark.parametrize("native", [False, True])
def test_memory_is_bounded_for_many_bit_sets(tmp_path, monkeypatch, native):
    letters = "abcdefgh"
    rules = [f'match m{letter}: it:"x" before []* "{letter}" mark it {letter}' for letter in letters]
    rules.append(f"rule All: [{' and '.join(f'has {letter}' for letter in letters)}]")
    (tmp_path / "r.vrules").write_text("\n".join(rules))
    subsets = [[letter for bit, letter in enumerate(letters) if number >> bit & 1] for number in range(256)]
    shard = build_shard([[Token(form, (Reading(form, "", True),)) for form in ("x", *subset)] for subset in subsets])
    monkeypatch.setattr(engine, "_HASH_ENTRIES", 128)
    result = engine.run_matcher(
        CompiledGrammar(load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar), shard, native=native
    )
    assert result.state.rule_hits.tolist() == [128] * 8 + [1]
    assert len(result.state.bit_sets) == 128


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("words", [0, 2]),
        ("words", [-1, 0]),
        ("heads", [0, 3]),
        ("heads", [0]),
        ("sentence_starts", [0, 3]),
        ("sentence_starts", [0, 0, 2]),
        ("reading_starts", [0, 2, 2]),
        ("reading_bases", [0, 99]),
        ("reading_tags", [0, 99]),
        ("word_forms", [0, 99]),
    ],
)
def test_shard_with_invalid_index_is_rejected(column, values):
    shard = build_shard([[Token(form, (Reading(form, "conj", True),)) for form in "ab"]])
    corrupt_shard = replace(shard, **{column: np.array(values, np.int32)})
    with pytest.raises(DataError, match=f"invalid `{column}` column"):
        engine.run_matcher(
            CompiledGrammar(load_rules("g2", methods=METHOD_CATALOG).grammar), corrupt_shard, native=True
        )
