"""Behavior that all formats share. All inputs are model-written."""

import unicodedata

import pytest
from corpus import samples
from corpus.helpers import format_xces, open_test_corpus, read_sentences, write_file
from corpus.samples import COLUMNS, PARLAMINT_TEI, PARLAMINT_VERTICAL, XCES_SENTENCES, build_conll, get_edges

from valdsl.corpus.blocks import MAX_SENTENCE_TOKENS
from valdsl.corpus.readers import base
from valdsl.util.errors import DataError


@pytest.mark.parametrize("name", ["XCES", "CCL", "NKJP"])
def test_ambiguous_formats_keep_every_reading(read_corpus, name):
    assert read_corpus(getattr(samples, name)) == XCES_SENTENCES


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (build_conll(0) + build_conll(0, 3), 4, "not a word of the sentence"),
        (build_conll(0) + build_conll(0, 3, 2), 4, "cycle"),
        (build_conll(0, 1, "x"), 3, "not a number"),
        (build_conll(0, "_"), 2, "only some"),
        (build_conll(0, 1, 1).replace("3\t", "4\t"), 3, "not numbered"),
        (build_conll(0, 1, 1) + "1\tx\n", 5, "10 fields"),
        (build_conll(0, 1).replace("\t", " "), 1, "tabs"),
        (build_conll(*[0] * (MAX_SENTENCE_TOKENS + 1)), MAX_SENTENCE_TOKENS + 1, "more than 2000"),
        (build_conll(0).encode() + build_conll(0).replace("x", "ż").encode("cp1250"), 3, "not UTF-8"),
        (build_conll(0).encode("utf-16"), None, "UTF-16"),
        ("0\t1\ta\ta\tx\n1\t2\tb\tb\tx\n2\t3\tc\n", 3, "a form, a lemma and a tag"),
        (samples.VERTICAL, None, "name its columns"),
        (format_xces("a", "A&B"), 7, "bare `&`"),
        (format_xces("a", "b")[:-20], 9, "bad XML"),
        (format_xces("&nbsp;").replace("<cesAna>", '<!DOCTYPE cesAna SYSTEM "x.dtd"><cesAna>'), 4, "nbsp"),
        (format_xces("<a>" * 300 + "</a>" * 300), 4, "256 deep"),
        (format_xces("<a>" + "a" * 6_000_000 + "</a>"), None, "more than 4 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_error_reports_file_line_and_cause(read_corpus, tmp_path, content, line, cause):
    with pytest.raises(DataError, match=cause) as error:
        read_corpus(content)
    assert (error.value.file, error.value.line) == (str(tmp_path / "file"), line)


@pytest.mark.parametrize("name", ["XCES", "NKJP", "TEI", "CONLLU", "GRAPH", "VERTICAL"])
def test_bom_line_endings_padding_and_nfd_do_not_change_tokens(read_corpus, name, monkeypatch):
    original = getattr(samples, name)
    expected = read_corpus(original, columns=COLUMNS)
    monkeypatch.setattr(base, "CHUNK_BYTES", 7)
    for variant in (
        "\ufeff" + original,
        original.replace("\n", "\r\n"),
        original.replace("\n", "\r"),
        original.replace("\n", " \n"),
        original.replace("\n\n", "\n\t\n\n"),
        original.rstrip(),
        unicodedata.normalize("NFD", original),
    ):
        assert read_corpus(variant, columns=COLUMNS) == expected


def test_overlong_sentence_is_split_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(base, "CHUNK_BYTES", 3000)
    corpus = open_test_corpus(write_file(tmp_path / "file", build_conll(*"_" * 25_000) + build_conll("_")))
    assert [len(sentence) for sentence in read_sentences(corpus)] == [2000] * 12 + [1000, 1]
    assert corpus.notes[0].startswith("cut 1 sentence ")


@pytest.mark.parametrize("content", [PARLAMINT_TEI, PARLAMINT_VERTICAL], ids=["tei", "vertical"])
def test_parlamint_formats_give_the_same_tree(read_corpus, content):
    [sentence] = read_corpus(content)
    assert get_edges(sentence) == [("Idę", "iść", 0, "root"), ("do", "do", 3, "case"), ("ń", "on", 1, "obl:arg")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PARLAMINT_TEI.replace("#w1 #w3", "#w2 #w3"), "file:5: .* cycle"),
        (PARLAMINT_TEI.replace("#w1 #w3", "#w9 #w3"), "file:5: the head `w9`"),
        (PARLAMINT_VERTICAL.replace("w3|w1", "w3|w9"), "file:4: the head is not"),
    ],
    ids=["cycle", "tei-head", "vertical-head"],
)
def test_invalid_parlamint_tree_reports_line(read_corpus, content, message):
    with pytest.raises(DataError, match=message):
        read_corpus(content)
