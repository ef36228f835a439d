"""The PML reader. All inputs are model-written."""

import random

import pytest
from corpus import samples
from corpus.helpers import format_sentences, open_test_corpus, read_sentences, write_file
from lxml import etree

from valdsl.corpus.readers.xml import element_index
from valdsl.corpus.store import importer
from valdsl.util.errors import DataError


def test_layers_are_combined_and_morphology_is_required(tmp_path):
    for name, content in samples.PML.items():
        write_file(tmp_path / name, content)
    [actual] = read_sentences(open_test_corpus(tmp_path / "t.a"))
    assert format_sentences([actual]) == ["Pes|, kočka spí"]
    assert [(token.head, token.relation) for token in actual] == [(2, "Sb_Ap"), (4, "Apos"), (2, "Sb_Ap"), (0, "Pred")]
    write_file(tmp_path / "t.m", samples.PML["t.m"].replace("Pes", "Myš"))
    assert format_sentences(read_sentences(open_test_corpus(tmp_path / "t.a"))) == ["Myš|, kočka spí"]
    (tmp_path / "t.m").unlink()
    with pytest.raises(DataError, match="missing from its directory"):
        open_test_corpus(tmp_path / "t.a")


def test_size_limit_applies_to_a_layer_that_cannot_be_split(tmp_path, monkeypatch):
    for name, content in samples.PML.items():
        notes = "<!-- c -->" + f"<note>{'x' * 1000}</note>" * 12_000
        write_file(tmp_path / name, content.replace("</mdata>", f"{notes}</mdata>"))
    assert format_sentences(read_sentences(open_test_corpus(tmp_path / "t.a"))) == ["Pes|, kočka spí"]
    monkeypatch.setattr(element_index, "MAX_CHUNK_BYTES", 8 << 20)
    (tmp_path / "t.a").touch()
    with pytest.raises(DataError, match="at most 8 MB"):
        open_test_corpus(tmp_path / "t.a")


def write_long_text(directory, rewrite=lambda text: text):
    """Write 100 sentences of two words, with the tree of sentence `n` on line `n` + 3."""
    words = "".join(f'<m id="m{n}"><w.rf>w#w{n}</w.rf><form>f{n}</form></m>\n' for n in range(200))
    tokens = "".join(f'<w id="w{n}"><no_space_after>{int(n % 4 == 0)}</no_space_after></w>\n' for n in range(200))
    trees = "".join(
        f"<LM><children><m.rf>m#m{n}</m.rf><ord>1</ord>"
        f"<children><LM><m.rf>m#m{n + 1}</m.rf><ord>2</ord></LM></children></children></LM>\n"
        for n in range(0, 200, 2)
    )
    write_file(directory / "t.w", f"<wdata><doc><para>{tokens}</para></doc></wdata>")
    write_file(directory / "t.m", f"<mdata><s>{words}</s></mdata>")
    return write_file(directory / "t.a", rewrite(f'<adata\nxmlns="urn:pml"><trees>\n{trees}</trees></adata>'))


@pytest.mark.parametrize("chunk_bytes", [7, 300, 1001])
def test_layers_over_the_size_limit_are_read_in_chunks(tmp_path, monkeypatch, chunk_bytes):
    monkeypatch.setattr(element_index, "CHUNK_BYTES", chunk_bytes)
    monkeypatch.setattr(element_index, "MAX_CHUNK_BYTES", 2000)
    sentences = read_sentences(open_test_corpus(write_long_text(tmp_path)))
    assert format_sentences(sentences) == [f"f{n}{' ' if n % 4 else '|'}f{n + 1}" for n in range(0, 200, 2)]
    assert [token.head for sentence in sentences for token in sentence] == [0, 1] * 100


@pytest.mark.parametrize(
    ("replacement", "message"),
    [("m#x</m.rf>", "the .m file has no word `x`"), ("m#m100</m>", "bad XML: .* m.rf line 53")],
)
def test_error_in_a_later_chunk_reports_line(tmp_path, monkeypatch, replacement, message):
    monkeypatch.setattr(element_index, "CHUNK_BYTES", 1000)
    path = write_long_text(tmp_path, lambda text: text.replace("m#m100</m.rf>", replacement))
    with pytest.raises(DataError, match=f"t.a:53: {message}"):
        open_test_corpus(path)


def test_parenthesis_suffix_propagates_to_members(tmp_path):
    for name, content in samples.PML.items():
        write_file(
            tmp_path / name, content.replace("Apos</afun>", "Apos</afun><is_parenthesis_root>1</is_parenthesis_root>")
        )
    [sentence] = read_sentences(open_test_corpus(tmp_path / "t.a"))
    assert [token.relation for token in sentence] == ["Sb_Ap_Pa", "Apos_Pa", "Sb_Ap_Pa", "Pred"]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("<form>", "<!-- <form>x</form> --><form>"),
        lambda text: text.replace("Pes", "<![CDATA[Pes]]>"),
        lambda text: text.replace("Pes", "&#80;es"),
        lambda text: text.replace("<form>", '<form note="a/>b">'),
        lambda text: text.replace("<form>", "<note>a > b</note><empty/><form >\n"),
        lambda text: text.replace("<form>", '<p:form xmlns:p="urn:p">').replace("</form>", "</p:form>"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_equivalent_xml_gives_the_same_tokens(tmp_path, rewrite):
    for name, content in samples.PML.items():
        write_file(tmp_path / name, rewrite(content) if name == "t.m" else content)
    assert format_sentences(read_sentences(open_test_corpus(tmp_path / "t.a"))) == ["Pes|, kočka spí"]


def test_vectorized_check_accepts_only_documents_that_lxml_accepts(monkeypatch):
    document = b'<a x="1">\n<long_element id="i" name="n">t &amp; ]> ]<b/></long_element><c><c>\xc5\xbc</c></c></a>\n'
    fragments = [b' id="j"', b"]]>", b"\xef\xbf\xbe", b"<c>", b"</c>", b"<c/>", b"</a><a>"]
    fragments += [bytes([byte]) for byte in b'<>&/ "=:]x\1\xff']
    is_simple, generator = element_index._is_simple, random.Random(0)
    monkeypatch.setattr(element_index, "_is_simple", lambda text: text.count(b"<") == 2 and is_simple(text))  # the root
    accepted_count = 0
    for _ in range(2000):
        offset = generator.randrange(len(document))
        text = document[:offset] + generator.choice([*fragments, b""]) + document[offset + generator.randrange(2) :]
        if (index := element_index.ElementIndex(text, 1)).is_plain and index.is_well_formed():
            elements = list(etree.fromstring(text).iter())
            assert index.parents.tolist() == [-1, *(elements.index(element.getparent()) for element in elements[1:])]
            accepted_count += 1
    assert 100 < accepted_count < 1000


def write_small_texts(directory, rewrite=lambda number, text: text):
    """Write three texts with equal ids. Only the first has a .w file."""
    for number in range(3):
        for name, content in samples.PML.items():
            if name != "t.w" or not number:
                write_file(directory / f"{number}{name}", rewrite(number, content.replace("Pes", f"Pes{number}")))
    return directory


def test_small_texts_with_equal_ids_are_read_in_one_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "_store_tokens", lambda *_: pytest.fail("a file was read alone"))
    monkeypatch.setattr(element_index, "CHUNK_BYTES", 500)
    sentences = read_sentences(open_test_corpus(write_small_texts(tmp_path)))
    assert format_sentences(sentences) == ["Pes0|, kočka spí", "Pes1 , kočka spí", "Pes2 , kočka spí"]


def test_word_of_another_text_in_the_batch_is_not_found(tmp_path):
    write_small_texts(tmp_path, lambda number, text: text.replace('"m2"', '"x"') if number == 1 else text)
    with pytest.raises(DataError, match=r"1t\.a:2: the \.m file has no word `m2`"):
        open_test_corpus(tmp_path)


def test_repeated_word_ids_are_an_error_unless_the_layers_have_one_order(tmp_path):
    path = write_long_text(tmp_path, lambda text: text.replace("m#m2<", "m#m0<"))
    words = (tmp_path / "t.m").read_text("utf-8").replace('"m2"', '"m0"')
    write_file(tmp_path / "t.m", words)
    assert format_sentences(read_sentences(open_test_corpus(path)))[:2] == ["f0|f1", "f2 f3"]
    write_file(tmp_path / "t.m", words.replace("</s>", '<m id="extra"><form>f</form></m></s>'))
    with pytest.raises(DataError, match=r"t\.a:3: the \.m file has several words `m0`"):
        open_test_corpus(path)
