"""The CoNLL-U and CoNLL-U Plus reader. All inputs are model-written."""

import pyarrow as pa
import pytest
from corpus import samples
from corpus.samples import get_edges

from valdsl.annotation.conll import copy_annotated
from valdsl.corpus.blocks import Reading, Token
from valdsl.corpus.readers import base
from valdsl.util.errors import DataError
from valdsl.util.workers import Workers


def test_conllu_gives_words_spacing_and_trees(read_corpus):
    first, second = read_corpus(samples.CONLLU)
    assert first == [
        Token("Miał", (Reading("mieć", "praet:sg:m1:imperf\tVERB\tTense=Past", True),), False, 0, "root"),
        Token("em", (Reading("być", "aglt\tAUX\t", True),), True, 1, "aux"),
        Token("10 000", (Reading("10 000", "\tNUM\t", True),), False, 1, "obj", "A=1|B=2"),
        Token("_", (Reading("_", "\tSYM\t", True),), True, 1, "punct"),
    ]
    assert second == [Token("#", (Reading("", "", False),), False, 0, "root", "Arg=Yes")]


def build_conllu_plus(header):
    values = {"ID": "1 2", "FORM": "# śpi", "LEMMA": "# spać", "HEAD": "2 0", "DEPREL": "nsubj root", "MISC": "_ A=1"}
    rows = zip(*(values.get(name, "* *").split() for name in header.split()), strict=True)
    return f"# global.columns = {header}\n" + ("# text = x\n" + "".join("\t".join(r) + "\n" for r in rows) + "\n") * 2


PLUS_HEADERS = ["ID FORM LEMMA HEAD DEPREL MISC X:Y", "FORM MISC DEPREL X:Y ID HEAD LEMMA", "HEAD FORM LEMMA DEPREL"]


@pytest.mark.parametrize("header", PLUS_HEADERS)
def test_conllu_plus_is_read_and_annotated(read_corpus, tmp_path, monkeypatch, header):
    monkeypatch.setattr(base, "CHUNK_BYTES", 20)
    expected = [[("#", "#", 2, "nsubj"), ("śpi", "spać", 0, "root")]] * 2
    assert list(map(get_edges, read_corpus(build_conllu_plus(header)))) == expected
    chunks = copy_annotated(tmp_path / "file", [(None, pa.array(["", "", "Valence=Arg", ""]))], Workers(1))
    annotated = read_corpus(b"".join(chunks))
    assert list(map(get_edges, annotated)) == expected
    assert [sentence[0].misc for sentence in annotated] == ["", "Valence=Arg"]


def test_concatenated_conllu_plus_headers_must_agree(read_corpus):
    with pytest.raises(DataError, match=r"file:10: `global\.columns` differs"):
        read_corpus(build_conllu_plus("ID FORM LEMMA") + build_conllu_plus("ID LEMMA FORM"))
