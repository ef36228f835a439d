import pytest
from database.run_factory import write_gold

import valdsl


def fetch_probabilities(results, verbs):
    rows = results.sql("select verb, frame, probability from frame_probabilities order by all").fetchall()
    return [[row for row in rows if row[0] == verb] for verb in verbs]


@pytest.mark.parametrize("extra_rules", ["", "select calibrated(trees = 10)"])
def test_calibration_generalizes_to_unlisted_verbs(tmp_path, language, run_clauses, extra_rules):
    clauses, entries = language
    listed, unlisted = list(entries.items())[:80], list(entries.items())[80:]
    dictionary_paths = {
        "calibrate": write_gold(tmp_path / "a.tsv", *listed, ("stay", "in")),
        "gold": write_gold(tmp_path / "b.tsv", *unlisted),
    }
    with run_clauses(clauses, extra_rules, **dictionary_paths) as results:
        [(statistic, f)] = (
            results.evaluation.filter("selected and measure = 'frames'").select("statistic, f").fetchall()
        )
        lexicon = results.lexicon.select("verb, frame, score").fetchall()
    assert (statistic, f > 90) == ("calibrated", True)
    assert all(0 <= score <= 1 for *_, score in lexicon)
    assert ("sleep", "<empty>") in {row[:2] for row in lexicon}


def test_common_frame_survives_calibration(tmp_path, language, run_clauses):
    clauses, entries = language
    thanks = [("thank", ["for"])] * 40 + [("thank", ["dat", "for"])] * 20 + [("thank", ["dat"])] * 60
    others = [(verb, ["for"]) for verb in entries for _ in range(2)]
    dictionary = write_gold(tmp_path / "a.tsv", *entries.items(), ("pay", "acc+for"))
    with run_clauses([*clauses, *thanks, *others], calibrate=dictionary) as results:
        assert ("for",) in results.lexicon.filter("verb = 'thank'").select("frame").fetchall()


def test_verb_entry_does_not_affect_its_probabilities(tmp_path, language, run_clauses):
    clauses, entries = language
    probability_tables = []
    for frame in (entries["v0"], "to" if entries["v0"] == "gen" else "gen"):
        dictionary = write_gold(tmp_path / "a.tsv", *(entries | {"v0": frame}).items())
        with run_clauses(clauses, calibrate=dictionary) as results:
            probability_tables.append(fetch_probabilities(results, entries))
    assert probability_tables[0][0] == probability_tables[1][0] != []
    assert probability_tables[0] != probability_tables[1]


@pytest.mark.parametrize("verb", ["v0", "absent"])
def test_undersized_calibration_dictionary_is_rejected(tmp_path, language, run_clauses, verb):
    with pytest.raises(valdsl.ValdslError, match="too little to calibrate on"):
        run_clauses(language[0], calibrate=write_gold(tmp_path / "a.tsv", (verb, "acc")))
