import json

import pytest

import valdsl


@pytest.fixture
def results(sample_db):
    with valdsl.open_results(sample_db) as results:
        yield results


def test_summary_agrees_with_lexicon(results):
    summary = valdsl.summarize_run(results, limit=None)
    assert sum(map(len, summary.top_verbs.values())) == summary.lexicon_frame_count == len(results.lexicon)
    assert len(valdsl.summarize_run(results, limit=2).top_verbs) == 2


def test_export_format_defaults_to_extension(results, tmp_path):
    valdsl.export_lexicon(results, str(tmp_path / "lexicon.json"))
    assert len(json.loads((tmp_path / "lexicon.json").read_text("utf-8"))) == len(results.lexicon)


def test_unknown_format_and_measure_are_rejected(results, tmp_path):
    with pytest.raises(valdsl.ValdslError, match="not `xml`"):
        valdsl.export_lexicon(results, tmp_path / "lexicon", format="xml")
    with pytest.raises(valdsl.ValdslError, match="not `labels`"):
        valdsl.compute_f_tables(results, measure="labels")


def test_rule_hits_include_phrase_rules(results):
    assert {"NP", "PP"} <= {hits.rule for hits in valdsl.count_rule_hits(results) if hits.hit_count}


def test_corpus_paths_are_empty_for_sample_run_and_missing_file(sample_db, tmp_path):
    assert valdsl.get_corpus_paths("g2", db=sample_db) == []
    assert valdsl.get_corpus_paths("g2", db=tmp_path / "missing.duckdb") == []
