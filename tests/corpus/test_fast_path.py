"""The XML fast path is compared with an oracle: a naive lxml loop."""

import io
import unicodedata
from unittest import mock

import pytest
from corpus.helpers import read_shard_sentences
from corpus.samples import NKJP, XCES, build_nkjp_token, build_tei_document
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from valdsl.corpus.blocks import merge_blocks
from valdsl.corpus.readers.xml import fast_path, nkjp, xces
from valdsl.corpus.readers.xml import tei as tei_words
from valdsl.corpus.shard import expand_block
from valdsl.util.archives import Document
from valdsl.util.errors import DataError


def normalize_value(text):
    return unicodedata.normalize("NFC", " ".join((text or "").split()))


def get_text(element):
    return "" if element is None else normalize_value("".join(element.itertext()))


def decode_xces_token(token):
    readings = [(get_text(x.find("base")), get_text(x.find("ctag")), x.get("disamb") == "1") for x in token.iter("lex")]
    return get_text(token.find("orth")), readings, False


def decode_nkjp_token(token):
    def find_feature(parent, name):
        return parent.find(f".//{{*}}f[@name='{name}']")

    readings, choice = [], find_feature(token, "choice").get("fVal")
    for lexeme in token.iterfind(".//{*}fs[@type='lex']"):
        for value in find_feature(lexeme, "msd").iter("{*}symbol"):
            tag = ":".join(filter(None, [find_feature(lexeme, "ctag")[0].get("value"), value.get("value")]))
            chosen = choice == "#" + value.get("{http://www.w3.org/XML/1998/namespace}id")
            readings.append((get_text(find_feature(lexeme, "base")), tag, chosen))
    return get_text(find_feature(token, "orth")), readings, find_feature(token, "nps") is not None


def decode_tei_token(token):
    return get_text(token), [(normalize_value(token.get("lemma")), token.get("msd"), True)], False


def read_with_oracle(data, name, boundaries, decode):
    tokens, starts_sentence, no_space_before = [], True, False
    for event, element in etree.iterparse(io.BytesIO(data), ("start", "end"), remove_comments=True, remove_pis=True):
        tag = etree.QName(element).localname
        starts_sentence, no_space_before = starts_sentence or tag in boundaries, no_space_before or tag == "ns"
        if (event, tag) == ("end", name):
            orth, readings, no_space = decode(element)
            tokens.append(
                (
                    orth,
                    tuple(readings or [("", "", False)]),
                    (no_space_before or no_space) and not starts_sentence,
                    starts_sentence,
                )
            )
            starts_sentence = no_space_before = False
    return tokens


def read_with_reader(reader, data):
    blocks = list(reader.read(Document("", "file", lambda: io.BytesIO(data))))
    actual = read_shard_sentences(expand_block(merge_blocks(blocks), None, None)) if blocks else []
    return [(t.orth, t.readings, t.no_space_before and n > 0, n == 0) for s in actual for n, t in enumerate(s)]


def assert_matches_oracle(reader, text, encoding, buffer_bytes, *oracle):
    data = text.replace("UTF-8", encoding).encode(encoding, "xmlcharrefreplace")
    with mock.patch.object(fast_path, "BUFFER_BYTES", buffer_bytes):
        try:
            expected = read_with_oracle(data, *oracle)
        except etree.XMLSyntaxError:
            with pytest.raises(DataError):
                read_with_reader(reader, data)
        else:
            assert read_with_reader(reader, data) == expected


def generate_joined(parts, max_size):
    return st.lists(parts, max_size=max_size).map("".join)


def sample_weighted(usual, rare):
    return st.sampled_from(usual * (3 * len(rare)) + rare)


TEXT = generate_joined(
    sample_weighted(
        ["a", "ż", "&amp;"],
        ["z\u0307", " ", "\n", "&#380;", "&#13;", "<![CDATA[<&>]]>", "<!-- c -->", "<?p i?>", "&e;", "morph_1.1",
         "<![CDATA[</tok><tok></seg></w>]]>", "<!--</tok></seg></w>-->", "<![CDATA[ [1,2] -->]]>", "\u3021"],
    ),
    3,
)  # fmt: skip
ENCODINGS = st.sampled_from(["UTF-8"] * 5 + ["ISO-8859-2", "UTF-16"])
BUFFER_SIZES = st.sampled_from([400, 1500, 1 << 16])
IGNORED_MARKUP = ["\n", "<!-- c -->", "<?p?>", "text", "<other/>"]


def generate_bodies(token, separators):
    """Generate tokens and `separators`, some inside comments, CDATA or other elements."""
    run = generate_joined(
        st.one_of(token, token, token, st.sampled_from(separators), sample_weighted(["\n"], IGNORED_MARKUP)), 5
    )
    wrapped = st.builds(
        str.format, sample_weighted(["{}"], ["<!--{}-->", "<![CDATA[{}]]>", "<?p {}?>", "<o>{}</o>"]), run
    )
    return generate_joined(wrapped, 4)


LEX = st.builds("<lex{}><base>{}</base><ctag>t</ctag></lex>".format, st.sampled_from(["", " disamb='1'"]), TEXT)
TOK = st.builds(
    "{}<orth>{}</orth>{}{}".format,
    sample_weighted(["<tok>"], ['<tok id="a>b">', "<tok\n>"]),
    TEXT,
    generate_joined(LEX, 2),
    sample_weighted(["</tok>"], ["</tok >"]),
)


@settings(max_examples=250)
@given(
    generate_bodies(TOK, ["<ns/>", "<ns></ns>", "</chunk><chunk>", "<chunk/>", "<tok/>", "<token/>"]),
    sample_weighted(["", '<!DOCTYPE cesAna SYSTEM "absent.dtd">'], ['<!DOCTYPE cesAna [<!ENTITY e "x">]>']),
    ENCODINGS,
    BUFFER_SIZES,
)
def test_xces_reader_matches_oracle(body, doctype, encoding, buffer_bytes):
    body = body.replace("&e;", "") if "absent" in doctype else body  # lxml drops it, but the reader rejects it
    text = f'<?xml version="1.0" encoding="UTF-8"?>{doctype}<cesAna><chunk>{body}</chunk></cesAna>'
    assert_matches_oracle(xces.READER, text, encoding, buffer_bytes, "tok", ["chunk"], decode_xces_token)


READINGS = st.lists(st.tuples(TEXT, st.just("subst"), st.sampled_from([[""], ["sg", "pl"]])), max_size=2)
SEG = st.builds(build_nkjp_token, st.just("@"), TEXT, READINGS, st.sampled_from(["0.0", "0.1", "1.0"]), st.booleans())


@settings(max_examples=120)
@given(generate_bodies(SEG, ["</s><s>"]), ENCODINGS, BUFFER_SIZES)
def test_nkjp_reader_matches_oracle(body, encoding, buffer_bytes):
    start, *tokens = (body * 2).split("<seg ")
    body = "<seg ".join([start, *(token.replace("@", str(n)) for n, token in enumerate(tokens, 1))])
    assert_matches_oracle(
        nkjp.READER, build_tei_document(f"<s>{body}</s>"), encoding, buffer_bytes, "seg", ["s"], decode_nkjp_token
    )


W = st.builds('<w lemma="{}" msd="t">{}</w>'.format, st.sampled_from(["a", "&lt;ż", "a>b"]), TEXT)


@given(
    generate_bodies(W, ["</s><s>", "<note><p>x</p></note>", "</s><head>x</head><s>", "<lb/>", ", "]),
    ENCODINGS,
    BUFFER_SIZES,
)
def test_tei_reader_matches_oracle(body, encoding, buffer_bytes):
    """Text between tokens adds tokens, so only annotated tokens are compared with the oracle."""
    data = build_tei_document(f"<s>{body}</s>").replace("UTF-8", encoding).encode(encoding, "xmlcharrefreplace")
    with mock.patch.object(fast_path, "BUFFER_BYTES", buffer_bytes):
        try:
            expected = read_with_oracle(data, "w", ["s"], decode_tei_token)
        except etree.XMLSyntaxError:
            with pytest.raises(DataError):
                read_with_reader(tei_words.READER, data)
            return
        actual = read_with_reader(tei_words.READER, data)
    assert [token[:2] for token in actual if token[1][0].tag == "t"] == [token[:2] for token in expected]
    with mock.patch.object(fast_path, "read_fast_path", side_effect=fast_path.FastPathError):
        assert read_with_reader(tei_words.READER, data) == actual


@pytest.mark.parametrize(("module", "text"), [(xces, XCES), (nkjp, NKJP)], ids=["xces", "nkjp"])
def test_no_token_is_decoded_twice(module, text, monkeypatch):
    monkeypatch.delattr(fast_path, "read_streaming")
    expected = read_with_reader(module.READER, text.encode())
    monkeypatch.delattr(type(module.MARKUP), "decode_tokens")
    renumbered = text.replace("_1.", "_27.").replace("[", "[5").replace("_27.4", "_1.4")  # other ids and offsets
    assert read_with_reader(module.READER, renumbered.encode()) == expected
