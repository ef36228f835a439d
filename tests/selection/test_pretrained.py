"""`pretrained`, on an invented language, none of whose labels has weights."""

import pytest
from database.run_factory import write_gold

import valdsl
from valdsl.selection import pretrained


def fetch_frames(results, verb):
    return dict(results.sql("select frame, count from lexicon where verb = ?", verb).fetchall())


def test_frames_of_unfamiliar_language_are_found(tmp_path, language, run_clauses):
    clauses, entries = language
    with run_clauses(clauses, gold=write_gold(tmp_path / "gold.tsv", *entries.items())) as results:
        scores = dict(results.evaluation.select("measure, f").fetchall())
        assert fetch_frames(results, "sleep") == {"<empty>": 40}
    assert min(scores["frames"], scores["arguments"]) > 85


def test_every_frame_has_score_on_its_side_of_threshold(language, run_clauses):
    with run_clauses(language[0], "cutoff pair >= 0\nselect pretrained(threshold = 0.4)") as results:
        verdicts = results.sql("select score, accepted from verb_frames").fetchall()
        assert results.sql("select distinct threshold from selections").fetchall() == [(0.4,)]
    assert {accepted for _, accepted in verdicts} == {True, False}
    assert all(0 <= score <= 1 and accepted == (score >= 0.4) for score, accepted in verdicts)


def test_label_without_unambiguous_evidence_is_rejected(language, run_clauses):
    ambiguous = [
        (verb, [label + "_passive" for label in labels if label in ("acc", "gen")]) for verb, labels in language[0]
    ]
    uses = [("use", ["gen"])] * 60 + [("use", ["acc_passive"])] * 40 + [("use", ["acc"])] * 2
    reads = [("read", ["gen"])] * 60 + [("read", ["acc_passive"])] * 20 + [("read", ["acc"])] * 22
    with run_clauses([*language[0], *ambiguous, *uses, *reads]) as results:
        assert ["acc" in fetch_frames(results, verb) for verb in ("use", "read")] == [False, True]


def test_noted_adjuncts_pass_their_counts_to_subframe(language, run_clauses):
    clauses = [("help", ["dat"])] * 20 + [("help", ["dat", "acc_time"])] * 30 + [("help", ["acc", "acc_time"])] * 20
    with run_clauses([*language[0], *clauses]) as results:
        assert fetch_frames(results, "help") == {"dat": 50, "acc": 20}


def test_subject_is_kept_only_where_it_is_usual(language, run_clauses):
    clauses = [(verb, ["nom", *labels]) for verb, labels in language[0]]
    clauses += [("concern", ["to"])] * 40 + [("concern", ["nom", "to"])] * 4 + [("see", ["nom", "acc"])] * 30
    with run_clauses([*clauses, *[("see", ["acc"])] * 10]) as results:
        assert [fetch_frames(results, verb) for verb in ("concern", "see")] == [{"to": 44}, {"acc+nom": 40}]


def test_dropping_subframes_lowers_score_of_shorter_use(language, run_clauses):
    clauses = [*language[0], *[("give", ["acc", "dat"])] * 90, *[("give", ["acc"])] * 10]
    query = "select score from selections where verb = 'give' and frame = 'acc' order by selected"
    with run_clauses(clauses, "compare pretrained(subframes = drop)") as results:
        [(dropped_score,), (kept_score,)] = results.sql(query).fetchall()
    assert dropped_score < kept_score


def test_verdicts_are_reused_until_their_inputs_change(tmp_path, monkeypatch):
    computed, estimate_logits = [], pretrained.estimate_logits
    monkeypatch.setattr(pretrained, "estimate_logits", lambda context: computed.append(estimate_logits(context)))

    def fetch_verdicts(settings, db):
        (tmp_path / "run.vrules").write_text(f'use "polish"\n{settings}')
        with valdsl.run(tmp_path / "run.vrules", db=db) as results:
            tables = ("selections", "label_verdicts", "entry_positions")
            return [results.sql(f"from {table} order by all").fetchall() for table in tables]

    db = tmp_path / "results.duckdb"
    cut_verdicts = fetch_verdicts("cutoff pair >= 3, verb >= 4", db)
    reused_verdicts = fetch_verdicts("cutoff pair >= 1", db)
    assert len(computed) == 1
    assert reused_verdicts == fetch_verdicts("cutoff pair >= 1", ":memory:") != cut_verdicts
    for settings in ("select pretrained(threshold = 0.6)", 'map prior: /np.*/ -> "0.01"'):
        assert reused_verdicts != fetch_verdicts(settings, db) == fetch_verdicts(settings, ":memory:")


def test_frame_distribution_keeps_shorter_uses_and_removes_adjuncts(language, run_clauses):
    clauses = [("give", ["acc", "dat"])] * 70 + [("give", ["acc", "dat", "in"])] * 2 + [("give", [])] * 8
    with run_clauses([*language[0], *clauses], "select mle(0.5)") as results:
        probabilities = dict(
            results.sql("select frame, probability from frame_distribution where verb = 'give'").fetchall()
        )
        totals = results.sql(
            "select distinct round(sum(probability), 9) from frame_distribution group by verb"
        ).fetchall()
    assert probabilities == pytest.approx({"acc+dat": 72.5 / 80.5, "<empty>": 8 / 80.5})
    assert totals == [(1,)]


@pytest.mark.parametrize("clauses", [[("sleep", [])] * 3, [("sleep", [])]])
def test_corpus_without_dependents_is_accepted(run_clauses, clauses):
    with run_clauses(clauses, "cutoff pair >= 1") as results:
        assert fetch_frames(results, "sleep") == {"<empty>": len(clauses)}


def test_rules_that_record_no_dependents_are_rejected(run_clauses):
    with pytest.raises(valdsl.ValdslError, match="`pretrained` needs the verbs' dependents"):
        run_clauses([("read", ["acc"])], "record frames")
