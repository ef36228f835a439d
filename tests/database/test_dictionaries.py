from database.run_factory import write_gold, write_run

from valdsl.database.dictionaries import get_evaluation_warnings
from valdsl.database.results_file import ResultsFile

COUNTS = {("pić", "np/acc"): 3, ("uczyć się", "np/gen"): 2}


def test_gold_verbs_outside_the_corpus_or_scope_are_counted(tmp_path):
    gold = write_gold(tmp_path / "gold.tsv", ("pić", "np/acc"), ("jeść", "np/acc"), ("chcieć", "infp"))
    with ResultsFile.open_for_reading(
        write_run(tmp_path / "r.duckdb", COUNTS, golds=(gold,), scope="np/.*")
    ) as results:
        query = "select f, verbs, observed_f, observed_verbs from evaluation where measure = 'frames'"
        assert results.fetch_rows(query) == [(50, 2, 100, 1)]
        unscoped, unobserved = get_evaluation_warnings(results.connection, "run")
    assert "1 of 3 frames have a position outside" in unscoped
    assert "1 of 2 gold verbs are not observed in the corpus and score 0, such as jeść" in unobserved


def test_decision_on_unobserved_verb_is_reported_with_suggestion(tmp_path):
    decisions = write_gold(tmp_path / "d.tsv", ("uczyc sie", "np/gen", "reject"), ("pić", "np/dat", "accept"))
    with ResultsFile.open_for_reading(write_run(tmp_path / "r.duckdb", COUNTS, decisions=decisions)) as results:
        [warning] = get_evaluation_warnings(results.connection, "run")
    assert "`uczyc sie`, which is not observed in the corpus; did you mean `uczyć się`?" in warning
