import re

import pytest
from annotation.treebank_factory import (
    CZECH_SAMPLE,
    POLISH_SAMPLE,
    annotate_to_string,
    create_run,
    fetch_rows,
    format_sentence,
    write_file,
)

from valdsl.cli.main import main
from valdsl.util.errors import DataError

TRAIN = format_sentence("dát", "4") * 9 + format_sentence("dát", "4", "6 v")
NO_VERB = "1\tvěc\tvěc\t_\tNNFS1-----A----\t_\t0\tExD\t_\tArg=Yes\n\n"
TEST = (
    format_sentence("dát", "4+", "6 v-")
    + format_sentence("dát", "4+", "3+", "7")
    + format_sentence("vzít", "4+")
    + NO_VERB
)
SCORES = "select statistic, dependents, decided, correct from treebank_evaluation"


@pytest.fixture
def train_path(tmp_path):
    return write_file(tmp_path / "train.conllu", TRAIN)


def test_undecided_words_count_against_recall(tmp_path, train_path):
    test = write_file(tmp_path / "test.conllu", TEST)
    db = create_run("czech-2000", train_path, tmp_path / "results.duckdb", gold=test, parameters={"heir": "frequency"})
    scores = fetch_rows(db, SCORES)
    assert scores[:2] == [("baseline 1", 6, 6, 1), ("baseline 2", 6, 4, 2)]
    assert scores[-1] == ("binomial", 6, 4, 3)
    metrics = fetch_rows(db, "select precision, recall, f, unknown from treebank_evaluation where selected")
    assert metrics == [pytest.approx((75, 50, 60, 100 / 3))]
    assert fetch_rows(db, "select verb, label from treebank_decisions where argument != gold_argument") == [
        ("dát", "N3")
    ]
    assert fetch_rows(db, "select * exclude (run) from frame_counts") == [(10, 1, 1, 2, 1, 1)]  # N4 is the heir


@pytest.mark.parametrize("rules", ["czech-2000", "czech"])
def test_scores_match_annotated_file(tmp_path, train_path, rules):
    gold = write_file(tmp_path / "test.conllu", CZECH_SAMPLE.read_text("utf-8"), TEST)
    db = create_run(rules, [train_path, CZECH_SAMPLE], tmp_path / "results.duckdb", gold=gold)
    marks = re.findall(r"\tArg=(Yes|No)(?:.*?Valence=(Arg|Adjunct))?", annotate_to_string(rules, gold, db))
    decided = [mark for mark in marks if mark[1]]
    correct = [mark for mark in marks if mark in (("Yes", "Arg"), ("No", "Adjunct"))]
    assert fetch_rows(db, f"{SCORES} where selected")[0][1:] == (len(marks), len(decided), len(correct))


def test_treebank_and_dictionary_golds_are_scored_and_replaced_on_rerun(tmp_path, train_path, capsys):
    golds = [write_file(tmp_path / "test.conllu", TEST), write_file(tmp_path / "frames.tsv", "dát\tN4\n")]
    command = ["run", "czech-2000", "--corpus", str(train_path), "--db", str(tmp_path / "results.duckdb")]
    command += ["--set", "heir=frequency"]
    assert main([*command, "--gold", *map(str, golds)]) == 0
    output = capsys.readouterr().out
    assert re.search(r"binomial \* +75 +50 +60 +33.3", output)
    assert "2 observed frames, 1 surviving frame, 1 frame class\n" in output
    assert fetch_rows(tmp_path / "results.duckdb", "select distinct gold from evaluation") == [("frames",)]
    assert main(command) == 0
    assert fetch_rows(tmp_path / "results.duckdb", "select gold from treebank_evaluation") == []


def test_gold_without_marks_raises_and_preserves_previous_run(tmp_path, train_path):
    db = create_run("czech", CZECH_SAMPLE, tmp_path / "results.duckdb")
    before = fetch_rows(db, SCORES)
    with pytest.raises(DataError, match=r"train\.conllu: no word has a mark"):
        create_run("czech", train_path, db, gold=train_path)
    assert fetch_rows(db, SCORES) == before


def test_treebank_without_obl_arg_is_not_scored(tmp_path, capsys):
    unmarked = write_file(tmp_path / "plain.conllu", POLISH_SAMPLE.read_text("utf-8").replace("obl:arg", "obl"))
    assert fetch_rows(create_run("ud", unmarked, tmp_path / "results.duckdb", gold=unmarked), SCORES) == []
    assert "marks no word as an argument" in capsys.readouterr().err
