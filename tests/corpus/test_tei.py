"""The TEI reader. All inputs are model-written."""

import duckdb
import pytest
from corpus import samples
from corpus.helpers import format_sentences, write_file

import valdsl
from valdsl.corpus.readers.xml import tei


def build_tei(body):
    """Return a TEI sentence in which each `[x]` of `body` is an annotated word."""
    return samples.build_tei_document("<s>" + body.replace("[", '<w lemma="x" msd="t">').replace("]", "</w>") + "</s>")


def test_word_elements_give_forms_spacing_and_readings(read_corpus):
    actual = read_corpus(samples.TEI)
    assert format_sentences(actual) == ["Mam psa|.", "(|do ń"]
    assert [token.readings for token in actual[0][1:]] == [
        (("pies", "subst:sg:acc:m2", True),),
        ((".", "interp", True),),
    ]
    assert actual[1][2].readings == (("on", "\tPRON\tCase=Gen", True),)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[a] <choice><sic>[b]</sic> <corr>[c]</corr></choice>", "a c"),
        ("<choice><expan>[a] [b]</expan><abbr>[c]</abbr></choice>", "a b"),
        ("<choice><orig>[a]</orig><reg>b</reg></choice>", "a"),
        ("[a] <choice><sic>[a]</sic><corr/></choice>", "a"),
        ("<choice>[a][b]</choice>", "a"),
        ("<app><rdg>[a]</rdg><lem>[b]</lem></app> <app><rdgGrp><rdg>[c]</rdg><rdg>[d]</rdg></rdgGrp></app>", "b c"),
        ("[a] <subst><del>[b]</del><add>[c]</add></subst> <fw>12</fw> [d]", "a c d"),
        ("[a] <note><p><s>[b]</s></p></note> [c]", "a c"),
        ("[a]</s><note><p><s>[b]</s></p></note><s>", "a"),
        ("[a] <vocal><desc>śmiech</desc></vocal> [b]", "a b"),
        ("[a], [b]<c>!</c>", "a|, b|!"),
        ("[a] 12 <hi>razy</hi>", "a 12 razy"),
        ("[a]</s><head>Tytuł</head><s>", "a"),
        ('[ok\n <lb break="no"/>no] [sto-<pb/>\nły] [wo<pc>-</pc><lb break="no"/>da]', "okno stoły woda"),
        ("[k<choice><sic>u</sic><corr>o</corr></choice>t<note>tak</note>]", "kot"),
    ],
)
def test_editorial_markup_resolves_to_running_text(read_corpus, monkeypatch, body, expected):
    monkeypatch.setattr(tei, "CHUNK_BYTES", 11)
    assert format_sentences(read_corpus(build_tei(body))) == [expected]


@pytest.mark.parametrize("attributes", ['pos="inf" msd="perf"', 'pos="inf" msd="inf:perf"', 'pos="V" msd="inf:perf"'])
def test_lowercase_pos_is_prepended_to_msd(read_corpus, attributes):
    [[token]] = read_corpus(samples.build_tei_document(f'<w lemma="dać" {attributes}>dać</w>'))
    assert token.readings[0].tag == "inf:perf"


def test_homonym_suffixes_do_not_reach_observations(tmp_path):
    words = [
        ("Marzy", "marzyć:Vi", "fin:sg:ter:imperf"),
        ("o", "o:P", "prep:loc"),
        ("zamku", "zamek:Sm3~u", "subst:sg:loc:m3"),
    ]
    body = "".join(f'<w lemma="{lemma}" msd="{tag}">{form}</w>' for form, lemma, tag in words)
    database = tmp_path / "results.duckdb"
    valdsl.run("polish", corpus=write_file(tmp_path / "a.xml", samples.build_tei_document(body)), db=database, jobs=1)
    with duckdb.connect(database) as connection:
        assert connection.sql("select verb, frame from observations").fetchall() == [("marzyć", "pp/o/loc")]
