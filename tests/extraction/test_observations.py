"""Degenerate trees: those with no dependents, and those whose output would be quadratic in their size."""

import pytest

import valdsl
from valdsl.util.errors import DataError


def format_tree(tokens):
    rows = [
        f"{n}\tx\t{lemma}\t_\t{tag}\t_\t{head}\t{rel}\t_\t_\n" for n, (lemma, tag, head, rel) in enumerate(tokens, 1)
    ]
    return "".join(rows) + "\n"


def format_coordination(verb_count, object_count):
    verbs = [("psát", "VB-S---3P-AA---", 1, "Pred_Co")] * verb_count
    objects = [("list", "NNIS4-----A----", 1, "Obj")] * object_count
    return format_tree([("a", "J^-------------", 0, "Coord"), *verbs, *objects])


def run_rules(tmp_path, rules, text):
    (tmp_path / "trees.conllu").write_text(text, "utf-8")
    return valdsl.run(rules, tmp_path / "trees.conllu", db=tmp_path / "r.duckdb")


@pytest.mark.parametrize(
    ("verb_count", "object_count", "reason"),
    [
        (150, 150, "trees whose verbs share"),
        (20, 20, "trees whose verbs share"),
        (1, 101, "clauses with more than 100"),
    ],
)
def test_oversized_tree_is_skipped_and_counted(tmp_path, verb_count, object_count, reason):
    text = format_coordination(verb_count, object_count) + format_coordination(6, 6)
    with run_rules(tmp_path, "czech", text) as results:
        assert results.file.fetch_rows("select distinct sentence from observations") == [(2,)]
        assert results.file.fetch_rows("select starts_with(reason, ?), count from skipped", reason) == [(True, 1)]


def test_corpus_of_only_oversized_trees_is_rejected(tmp_path):
    with pytest.raises(DataError, match=r"skip 1 trees .*20,000"):
        run_rules(tmp_path, "czech", format_coordination(20, 20))


def test_corpus_without_dependents_gives_empty_frames(tmp_path, capsys):
    text = "1\tPada\tpadać\tVERB\t_\t_\t0\troot\t_\t_\n2\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_\n\n"
    with run_rules(tmp_path, "ud", text) as results:
        assert results.file.fetch_rows("select verb, frame from observations") == [("padać", "<empty>")]
    assert "no token of the corpus has" not in capsys.readouterr().err
