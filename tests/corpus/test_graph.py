"""The Concraft and PolEval reader. All inputs are model-written."""

import pytest
from corpus import samples
from corpus.helpers import convert_to_tabs, format_sentences

from valdsl.util.errors import DataError


def test_most_probable_or_disamb_path_is_selected(read_corpus):
    first, second = read_corpus(samples.GRAPH)
    assert format_sentences([first]) == ["Miał|em psa|:"]
    assert first[2].readings == (("pies", "subst:sg:gen:m2", False), ("pies", "subst:sg:acc:m2", True))
    assert first[3].readings == ((":", "interp", True),)
    assert second[0].readings == (("hau", "interj", True), ("Hau", "ign", False))


def test_eos_mark_ends_sentence(read_corpus):
    graph = convert_to_tabs("0 1 a a x _ _ 1.0 _ eos\n1 2 b b x _ _ 1.0\n2 3 c c x _ _ 1.0")
    assert format_sentences(read_corpus(graph)) == ["a", "b c"]


def test_non_contiguous_lines_of_an_edge_are_merged(read_corpus):
    graph = convert_to_tabs("0 2 ab ab x _ _ 0.3\n0 1 a a x _ _ 0.2\n0 2 ab ab y _ _ 0.5\n1 2 b b x _ _ 0.2")
    [[token]] = read_corpus(graph)
    assert token.readings == (("ab", "x", False), ("ab", "y", True))


def test_invalid_line_inside_an_edge_reports_line(read_corpus):
    with pytest.raises(DataError, match="file:5: a graph line"):
        read_corpus(convert_to_tabs("0 1 a a x\n0 1 a a y\n\n1 2 b b x\n1 2 b\n1 2 b b y"))
