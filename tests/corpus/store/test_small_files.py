"""Files that are read in a batch, or in parts, must give what they give when read alone and whole."""

import gzip
import zipfile

import pytest
from corpus.helpers import format_xces, list_sentence_locations, open_test_corpus, read_sentences, write_file

from valdsl.corpus.analyzers import morfeusz
from valdsl.corpus.readers.base import SENTINEL
from valdsl.corpus.readers.xml import fast_path
from valdsl.corpus.store import importer, jobs
from valdsl.util import archives
from valdsl.util.errors import DataError

needs_morfeusz = pytest.mark.skipif(not morfeusz.is_available(), reason="plain text needs Morfeusz")
CONLL = "# newdoc id = {0}a\n# sent_id = s{0}\n1\tw{0}\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
CONLL += "# newdoc id = {0}b\n1\tx\t_\t_\t_\t_\t_\t_\t_\t_"
WRITERS = [
    pytest.param(lambda n: format_xces(f"w{n} a", "b"), id="xces"),
    pytest.param(lambda n: f'<TEI xmlns="urn:t"><text><w lemma="a">w{n}</w><pc>.</pc></text></TEI>', id="tei"),
    pytest.param(lambda n: "\ufeff" + CONLL.format(n), id="conll"),
    pytest.param(lambda n: f"Ala ma {n} koty. Rozmawia z prof.", id="text", marks=needs_morfeusz),
]


@pytest.mark.parametrize("write", WRITERS)
def test_batch_equals_separate_files(tmp_path, monkeypatch, write):
    for number in range(4):
        write_file(tmp_path / f"corpus/{number}", write(number))
    with monkeypatch.context() as patch:
        patch.setattr(importer, "_store_tokens", lambda *_: pytest.fail("a file was read alone"))
        batched = open_test_corpus(tmp_path / "corpus")
    monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "other-cache"))
    monkeypatch.setattr(importer, "read_small_file", lambda document: None)
    assert open_test_corpus(tmp_path / "corpus").fingerprint == batched.fingerprint


@pytest.mark.parametrize(
    ("valid", "invalid"),
    [
        (format_xces("a"), format_xces("b").replace("</chunk>", "<!--", 1)),
        (format_xces("a"), format_xces("b") + "<cesAna></cesAna>"),
        (CONLL.format(1), "2\tb\t_\t_\t_\t_\t_\t_\t_\t_\n"),
        pytest.param(
            "Dziewczyna czytała książkę. " * 40, "Those children always bring their lunch. " * 3, marks=needs_morfeusz
        ),
    ],
    ids=["open comment", "second root", "first id", "language"],
)
def test_invalid_file_in_batch_is_named(tmp_path, valid, invalid):
    for name, content in {"first": valid, "invalid": invalid, "last": valid}.items():
        write_file(tmp_path / "corpus" / name, content)
    with pytest.raises(DataError, match="corpus/invalid"):
        open_test_corpus(tmp_path / "corpus")


def test_sentinel_in_a_file_is_kept(tmp_path):
    write_file(tmp_path / "corpus/1", format_xces("a", SENTINEL, "b"))
    write_file(tmp_path / "corpus/2", format_xces("c"))
    assert [token.orth for [token] in read_sentences(open_test_corpus(tmp_path / "corpus"))] == [
        "a",
        SENTINEL,
        "b",
        "c",
    ]


def test_archive_is_divided_among_workers(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "corpus.zip", "w") as archive:
        for number in range(7):
            archive.writestr(f"{number}.xml", format_xces(f"w{number}"))
    expected = open_test_corpus(path)
    monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "other-cache"))
    monkeypatch.setattr(jobs, "TASK_BYTES", 2000)
    progress = []
    assert (
        open_test_corpus(path, jobs=2, progress=lambda *done: progress.append(done)).fingerprint == expected.fingerprint
    )
    assert len(progress) == 3


@pytest.mark.parametrize("comment", ["", '<!-- <chunk type="s"> -->'], ids=["plain", "spurious-split-points"])
def test_gzipped_xml_is_divided_among_workers(tmp_path, monkeypatch, comment):
    forms = [f"w{number}" for number in range(30_000)]
    text = format_xces(*forms).replace("</tok>", f"</tok>{comment}")
    path = write_file(tmp_path / "corpus.xml.gz", gzip.compress(text.encode()))
    monkeypatch.setattr(jobs, "TASK_BYTES", 300_000)
    progress = []
    corpus = open_test_corpus(path, jobs=2, progress=lambda *done: progress.append(done))
    assert [token.orth for [token] in read_sentences(corpus)] == forms
    assert progress[1][0] == pytest.approx(path.stat().st_size / 2, abs=1)
    monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "other-cache"))
    assert open_test_corpus(path).fingerprint == corpus.fingerprint


@needs_morfeusz
def test_compressed_text_is_analyzed_in_parts(tmp_path, monkeypatch):
    text = "".join(f"Ala ma {number} kotów.\n\n" for number in range(300))
    path = write_file(tmp_path / "text.txt.gz", gzip.compress(text.encode()))
    monkeypatch.setattr(jobs, "TASK_BYTES", 64_000)
    corpus = open_test_corpus(path)
    assert [sentence[2].orth for sentence in read_sentences(corpus)] == list(map(str, range(300)))
    assert list_sentence_locations(corpus)[-1] == (str(path), 300)


def test_canonical_xces_decoder_equals_lxml(tmp_path, monkeypatch):
    lexemes = ['<lex disamb="1">', "<lex>", "<lex disamb='true'>", '<lex disamb="0">']
    tokens = "".join(
        f"<tok>\n<orth>{value}</orth>{first}<base>{value}</base><ctag>x</ctag></lex>\r\n"
        f"{second}<base>b</base> <ctag>{value}</ctag></lex></tok>"
        for value in ("a", "", "z\u0307", "a b", " a", "&amp;", "1", "\ufb01", "\xa0", '"')
        for first in lexemes
        for second in lexemes
    )
    path = write_file(tmp_path / "a.xml", f"<cesAna><chunk>{tokens}</chunk></cesAna>")
    monkeypatch.delattr(fast_path._thread_state, "line_cache", raising=False)
    actual = read_sentences(open_test_corpus(path))
    streamed = write_file(tmp_path / "b.xml", path.read_text("utf-8").encode("utf-16"))
    assert actual == read_sentences(open_test_corpus(streamed))


def test_large_compressed_xml_is_read_ahead(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_READ_AHEAD_BYTES", 50_000)
    forms = [f"w{number}" for number in range(6000)]
    data = gzip.compress(format_xces(*forms).encode())
    assert [token.orth for [token] in read_sentences(open_test_corpus(write_file(tmp_path / "a.gz", data)))] == forms
    with pytest.raises(DataError, match="truncated or corrupt"):
        open_test_corpus(write_file(tmp_path / "b.gz", data[:-20]))
