import numpy as np
import pytest
from queries.tiny_language import add_run
from scipy import stats

from valdsl.api.comparison import diff
from valdsl.api.results import open_results


def diff_runs(db, before, after, **options):
    with open_results(db, after) as results:
        return diff(results, before, **options)


def test_diff_reports_changed_frames_scores_and_cues(run_command, db):
    output = run_command("diff", "no_locatives", "plain", "--limit", 2, "--db", db)
    assert "gold frames 55.56 44.44 -11.11" in output
    assert "Gained: 1 frame, 0 in a gold\nverb frame seen in no_locatives in plain\nsleep loc 0 6" in output
    assert "Lost: 0 frames" in output
    assert "Changed: 7 cues" in output
    assert "sleep: <empty> sleep: loc 6\nAla *sleep* home" in output
    assert "give: acc give: acc+loc 1\nAla *give* church alms" in output


def test_diff_is_antisymmetric(db):
    there, back = diff_runs(db, "no_locatives", "plain"), diff_runs(db, "plain", "no_locatives")
    assert [(row.verb, row.frame, row.before, row.after) for row in back.lost] == [("sleep", "loc", 6, 0)]
    assert [row.change for row in back.f] == [-row.change for row in there.f]
    assert sorted((row.place, row.before) for row in back.cues) == sorted((row.place, row.after) for row in there.cues)


def test_diff_of_identical_runs_is_empty(db):
    same = diff_runs(db, "plain", "plain")
    assert (same.gained, same.lost, same.cues) == ([], [], [])
    assert {(row.change, row.low, row.high) for row in same.f} == {(0, 0, 0)}


def test_decisions_change_lexicon_but_not_f(db):
    result = diff_runs(db, "plain", "decided")
    assert [row.frame for row in result.gained + result.lost] == ["dat", "loc"]
    assert {row.change for row in result.f} == {0}


def test_diff_handles_missing_gold_unknown_run_and_invalid_seed(run_command, db):
    assert "share no gold" in run_command("diff", "no_gold", "plain", "--db", db)
    assert "did you mean `plain`" in run_command("diff", "plian", "plain", "--db", db, status=2)
    assert "seed" in run_command("diff", "plain", "plain", "--seed=-1", "--db", db, status=2)


def test_diff_reads_missing_sentences_from_store_without_importing(run_command, tmp_path):
    text = [f"word{number} sleep:v home:loc" for number in range(6)]
    add_run(tmp_path, "before", text, locatives="no")
    db = add_run(tmp_path, "after")
    output = run_command("diff", "before", "after", "--db", db)
    assert all(f"word{number} *sleep* home" in output for number in range(6))
    run_command("cache", "--clear")
    output = run_command("diff", "before", "after", "--db", db)
    assert (output.count("*sleep*"), output.count("corpus.conllu:")) == (2, 6)
    assert "not in the corpus store" in output


def test_moved_corpus_is_identified_by_content(tmp_path):
    add_run(tmp_path, "here", ["sleep:v home:loc"], corpus="here")
    add_run(tmp_path, "moved", ["sleep:v home:loc"], corpus="moved", locatives="no")
    db = add_run(tmp_path, "other", ["sleep:v well"], corpus="other")
    assert diff_runs(db, "here", "moved").changed_cues == 1
    assert not diff_runs(db, "here", "other").same_corpus


def test_diff_reports_new_and_shared_cues(tmp_path):
    text = ["give:v alms:acc", "not sleep:v home:loc", "give:v Bob:dat"]
    add_run(tmp_path, "before", text, rules='cue V: skip "test" if "alms"', locatives="no")
    db = add_run(tmp_path, "after", rules='cue V: [case = loc] -> "loc" | nothing', locatives="no")
    assert {(cue.before, cue.after) for cue in diff_runs(db, "before", "after").cues} == {
        (None, "give: acc"),
        ("not sleep: <empty>", "not sleep: <empty> (0.5) | loc (0.5)"),
    }


def test_bootstrap_interval_is_seeded_and_matches_scipy(tmp_path):
    text = [f"verb{number}:v it:acc here:loc" for number in range(120)]
    gold = "".join(f"verb{number}\t{'acc' if number % 3 else 'acc+loc'}\n" for number in range(120))
    add_run(tmp_path, "before", text, gold=gold)
    db = add_run(tmp_path, "after", gold=gold, locatives="no")
    first, again, *others = (diff_runs(db, "before", "after", seed=seed).f for seed in (1, 1, 2, 3, 4))
    assert first == again and any(other != first for other in others)
    changes = np.array([100 if number % 3 else -100 for number in range(120)])
    expected = stats.bootstrap([changes], np.mean, method="percentile", random_state=1).confidence_interval
    [result] = [row for row in first if row.measure == "frames"]
    assert (result.change, result.verbs) == (pytest.approx(changes.mean()), 120)
    assert (result.low, result.high) == pytest.approx(expected, abs=2.5)


def test_diff_of_two_corpora_lists_strongest_contrasts(run_command, tmp_path):
    add_run(tmp_path, "old", ["give:v it:acc"] * 8 + ["give:v her:dat"] * 2 + ["sleep:v"] * 5, corpus="old")
    db = add_run(tmp_path, "new", ["give:v it:acc"] * 2 + ["give:v her:dat"] * 6 + ["give:v"] * 2, corpus="new")
    result = diff_runs(db, "old", "new", limit=1)
    assert not result.same_corpus and not result.cues
    frame, pair, verb = result.contrasts
    assert [(row.verb, row.frame) for row in (frame, pair)] == [(None, "dat"), ("give", "acc")]
    assert verb.frame is None
    expected = stats.chi2_contingency([[8, 2], [2, 8]], correction=False, lambda_="log-likelihood").statistic
    assert (pair.share_before, pair.share_after, pair.g2) == pytest.approx((80, 20, -expected))
    assert "give acc 8 80.00% 2 20.00% -7.7" in run_command("diff", "old", "new", "--db", db)
