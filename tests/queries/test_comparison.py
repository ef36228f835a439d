import json

import pytest
from queries.tiny_language import add_run, write_corpus
from scipy.stats import chi2_contingency

import valdsl


def test_lemma_comparison_matches_scipy(db):
    with valdsl.open_results(db) as results:
        comparison = valdsl.compare_lemmas(results, "SLEEP", "give")
    assert [(group.name, group.count) for group in comparison.groups] == [("sleep", 9), ("give", 9)]
    labels = [row for row in comparison.rows if row.kind == "label"]
    assert [(row.name, row.counts, row.favoured) for row in labels] == [
        ("acc", [0, 9], "give"),
        ("dat", [0, 5], "give"),
        ("loc", [6, 1], "sleep"),
    ]
    expected = chi2_contingency([[6, 3], [1, 8]], correction=False, lambda_="log-likelihood")
    assert (labels[2].g2, labels[2].p_value) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-5)


def test_compare_prints_lemmas_side_by_side(run_command, db):
    output = run_command("compare", "give", "sleep", "--limit", 1, "--db", db)
    assert "label give share sleep share G² p commoner in\nacc 9 100.0% 0 0.0% 25.0 <0.001 give" in output
    assert "loc home 0 0.0% 6 66.7%" in output
    assert json.loads(run_command("compare", "give", "sleep", "--format", "json", "--db", db))["rows"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["give"], 2, "name two lemmas"),
        (["give", "Give"], 2, "both lemmas are `give`"),
        (["give", "swim"], 1, "no affirmative use of `swim`"),
        (["--by", "genre"], 2, "no metadata key `genre`"),
    ],
)
def test_invalid_comparison_is_refused(run_command, db, arguments, status, message):
    assert message in run_command("compare", *arguments, "--db", db, status=status)


def test_subcorpora_are_compared_by_metadata_key(run_command, tmp_path):
    (tmp_path / "corpus.conllu").mkdir()
    texts = {
        "news": [*["give:v alms:acc"] * 6, "give:v Bob:dat"],
        "fiction": ["give:v alms:acc", *["give:v Bob:dat"] * 3, *["sleep:v"] * 4],
        "": ["give:v home:loc"],
    }
    for genre, text in texts.items():
        path = tmp_path / "corpus.conllu" / f"{genre}-text.conllu"
        write_corpus(path, text)
        path.write_text(f"# newdoc id = {genre}-1\n" + f"# meta::genre = {genre}\n" * bool(genre) + path.read_text())
    db = add_run(tmp_path, gold="")
    with valdsl.open_results(db) as results:
        of_lemma = valdsl.compare_subcorpora(results, "Genre", "give")
        of_all = valdsl.compare_subcorpora(results, "genre", limit=1)
    assert [(group.name, group.count) for group in of_lemma.groups] == [("news", 7), ("fiction", 4)]
    assert {(row.name, *row.counts) for row in of_lemma.rows if row.kind == "label"} == {("acc", 6, 1), ("dat", 1, 3)}
    rows = {row.kind: row for row in of_all.rows}
    assert (rows["pair"].name, rows["pair"].shares) == ("give: acc", pytest.approx([1 / 4, 6 / 7]))
    assert (rows["verb"].name, rows["verb"].favoured) == ("give", "news")
    assert "only the value `fiction`" in run_command("compare", "--by", "genre", "sleep", "--db", db, status=1)
