import io

import pytest
from queries.tiny_language import add_run, write_corpus

import valdsl
from valdsl.corpus.analyzers import morfeusz

TRAINING_TEXT = [*["give:v Bob:dat books:acc"] * 9, "give:v church:loc alms:acc"]


def list_decisions(sentence):
    return [
        (predicate.lemma, predicate.frame, [(item.label, item.head, item.is_argument) for item in predicate.dependents])
        for predicate in sentence.predicates
    ]


@pytest.mark.parametrize("rules", ["", "record frames"])
def test_shorter_use_of_frame_keeps_its_arguments(tmp_path, rules):
    db = add_run(tmp_path, text=TRAINING_TEXT, rules=rules, gold="")
    write_corpus(tmp_path / "new.conllu", ["give:v Eve:dat school:loc", "Ala", "swim:v lake:loc"])
    sentences = valdsl.annotate_corpus(tmp_path / "tiny.vrules", tmp_path / "new.conllu", db=db)
    assert [sentence.text for sentence in sentences] == ["give Eve school", "Ala", "swim lake"]
    assert list(map(list_decisions, sentences)) == [
        [("give", "dat", [("dat", "Eve", True), ("loc", "school", False)])],
        [],
        [("swim", None, [("loc", "lake", None)])],
    ]


def test_lexicon_settles_ambiguous_label(tmp_path):
    rules = 'cue V: "to" -> "a" | "dat" | "z"'
    db = add_run(tmp_path, text=TRAINING_TEXT, rules=rules, gold="")
    write_corpus(tmp_path / "new.conllu", ["give:v to"])
    [sentence] = valdsl.annotate_corpus(tmp_path / "tiny.vrules", tmp_path / "new.conllu", db=db)
    assert list_decisions(sentence) == [("give", "dat", [("dat", "to", True)])]


@pytest.mark.skipif(not morfeusz.is_available(), reason="plain Polish text needs Morfeusz")
def test_plain_text_gives_conllu_and_objects(tmp_path):
    db, text = tmp_path / "results.duckdb", "Ala dała siostrze książkę."
    valdsl.run("g2", db=db).close()
    (tmp_path / "new.txt").write_text(text, "utf-8")
    output = io.StringIO()
    valdsl.annotate("g2", tmp_path / "new.txt", output, db=db)
    lines = output.getvalue().splitlines()
    assert f"# text = {text}" in lines
    assert [line.split("\t")[9] for line in lines if "\t" in line] == [
        "_",
        "ValenceFrame=np/acc+np/dat",
        "Valence=Arg",
        "SpaceAfter=No|Valence=Arg",
        "_",
    ]
    [sentence] = valdsl.annotate_text("g2", text, db=db)
    assert [(item.lemma, item.frame) for item in sentence.predicates] == [("dać", "np/acc+np/dat")]
