"""The shared XML parser and its limits. All inputs are model-written."""

import pytest
from corpus import samples
from corpus.helpers import format_sentences, format_xces, write_file

from valdsl.util.errors import DataError


def test_multiple_readings_can_be_chosen(read_corpus):
    [mam, *_], _ = read_corpus(samples.XCES.replace("<lex>", '<lex disamb="1">'))
    assert [reading.chosen for reading in mam.readings] == [True, True]


def test_entity_expansion_is_bounded_and_external_entities_are_rejected(read_corpus, tmp_path):
    def add_doctype(declarations, word):
        return format_xces(word).replace("<cesAna>", f"<!DOCTYPE cesAna {declarations}><cesAna>")

    assert format_sentences(read_corpus(add_doctype('[<!ENTITY a "kot">]', "&a;"))) == ["kot"]
    nested_entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
    entity_uri = write_file(tmp_path / "other.txt", "kot").as_uri()
    dtd_uri = write_file(tmp_path / "other.dtd", '<!ENTITY a9 "kot">').as_uri()
    for declarations in (
        f'[<!ENTITY a0 "ha">{nested_entities}]',
        f'[<!ENTITY a9 SYSTEM "{entity_uri}">]',
        f'SYSTEM "{dtd_uri}"',
    ):
        with pytest.raises(DataError, match="bad XML"):
            read_corpus(add_doctype(declarations, "&a9;"))


@pytest.mark.parametrize("markup", ["<x>{}</x>", '<x a="{}"/>', "<!--{}-->"])
def test_oversized_text_attribute_or_comment_is_rejected(read_corpus, markup):
    with pytest.raises(DataError, match="takes more than 10 MB"):
        read_corpus(samples.XCES.replace("</cesAna>", markup.format("a" * 12_000_000) + "</cesAna>"))
