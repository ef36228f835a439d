from queries.tiny_language import RULES, write_corpus

import valdsl
from valdsl.dictionaries.decisions import format_example
from valdsl.queries.examples import find_examples, list_uses


def find_stored_texts(tmp_path, *documents):
    paths = [tmp_path / f"{index}.conllu" for index in range(len(documents))]
    for path, sentences in zip(paths, documents, strict=True):
        write_corpus(path, sentences)
    (tmp_path / "tiny.vrules").write_text(RULES, "utf-8")
    with valdsl.run(tmp_path / "tiny.vrules", paths, db=":memory:", jobs=1) as results:
        examples = find_examples(results.file, "tiny", {("read", "acc"): 2}, read_corpus=False)
    return [example.text for example in examples["read", "acc"]]


def test_whole_short_sentences_are_preferred(tmp_path):
    poor = ["and she read:v a new book:acc", "She read:v 12 / 3 book:acc .", f"She read:v book:acc {'so ' * 20}."]
    good = ["She read:v a new book:acc .", "Then Ala read:v an old book:acc ."]
    assert find_stored_texts(tmp_path, [*poor, good[1], good[0], good[0]]) == [
        text.replace(":v", "").replace(":acc", "") for text in good
    ]


def test_typical_filler_is_preferred(tmp_path):
    rare = [f"She read:v a new {noun}:acc ." for noun in ("map", "sign", "mind", "palm", "label")]
    texts = find_stored_texts(tmp_path, [*rare, "She read:v a new book:acc .", *["read:v book:acc"] * 9])
    assert texts[0] == "She read a new book ."


def test_second_example_comes_from_another_document(tmp_path):
    first = ["She read:v a new book:acc .", "She read:v an old book:acc ."]
    assert find_stored_texts(tmp_path, first, ["Ala read:v book:acc ."])[1] == "Ala read book ."


def test_long_sentence_is_cut_outside_its_dependents(tmp_path):
    [text] = find_stored_texts(tmp_path, [f"{'a ' * 20}read:v {'b ' * 40}book:acc {'c ' * 20}."])
    assert text == f"… {'a ' * 4}read {'b ' * 40}book {'c ' * 4}…"


def test_tree_dependents_are_marked_over_their_subtrees(tmp_path):
    tokens = [
        "In ADP 3 case", "the DET 3 det", "park NOUN 6 obl", ", PUNCT 3 punct", "she PRON 6 nsubj", "reads VERB 0 root",
        "old ADJ 8 amod", "books NOUN 6 obj", "and CCONJ 10 cc", "maps NOUN 8 conj", ". PUNCT 6 punct",
    ]  # fmt: skip
    rows = [
        f"{number}\t{form}\t{form.lower()}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for number, (form, tag, head, relation) in enumerate(map(str.split, tokens), 1)
    ]
    (tmp_path / "trees.conllu").write_text("".join(rows) + "\n", "utf-8")
    with valdsl.run("ud", tmp_path / "trees.conllu", db=":memory:") as results:
        [use] = list_uses(results.file, "ud", "reads").uses
    assert [segment.text for segment in use.segments if segment.label] == ["In the park", "old books and maps"]
    assert "she *reads*" in format_example(use.segments)


def test_infinitive_is_marked_with_its_dependents(tmp_path):
    tokens = [
        "Nie nie qub", "chcę chcieć fin:sg:pri:imperf", "spać spać inf:imperf", "w w prep:loc:nwok",
        "domu dom subst:sg:loc:m3", ". . interp",
    ]  # fmt: skip
    rows = [
        f"{number}\t{form}\t{lemma}\t_\t{tag}\t_\t_\t_\t_\t_\n"
        for number, (form, lemma, tag) in enumerate(map(str.split, tokens), 1)
    ]
    (tmp_path / "text.conllu").write_text("".join(rows) + "\n", "utf-8")
    with valdsl.run("polish", tmp_path / "text.conllu", db=":memory:") as results:
        [use] = list_uses(results.file, "polish", "chcieć", negated=None).uses
    assert format_example(use.segments) == "Nie *chcę* [infp spać w domu] ."
