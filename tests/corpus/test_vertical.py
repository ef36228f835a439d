"""The reader of vertical files. All inputs are model-written."""

import pytest
from corpus import samples
from corpus.helpers import convert_to_tabs, format_sentences
from corpus.samples import COLUMNS

from valdsl.corpus.blocks import Reading, Token
from valdsl.util.errors import DataError, UsageError


def test_columns_define_tokens_and_are_validated(read_corpus):
    actual = read_corpus(samples.VERTICAL, columns=COLUMNS)
    assert format_sentences(actual) == ["Mam <|<", "Hau"]
    assert actual[0][0].readings == (("mieć", "fin:sg:pri:imperf", True),)
    trees = convert_to_tabs("Pes NOUN x 2 nsubj\nspí VERB x 0 root\n\nHaf INTJ x 0 root")
    first, _ = read_corpus(trees, columns=("orth", "pos", "_", "head", "rel"))
    assert first[0] == Token("Pes", (Reading("", "\tNOUN\t", True),), False, 2, "nsubj")
    with pytest.raises(DataError, match="file:3: too few fields"):
        read_corpus(samples.VERTICAL, columns=(*COLUMNS, "rel"))
    with pytest.raises(UsageError, match="did you mean `base`"):
        read_corpus(samples.VERTICAL, columns=("orth", "bases"))


@pytest.mark.parametrize("column", ["lempos", "base"])
def test_lempos_suffix_is_removed(read_corpus, column):
    [sentence] = read_corpus(convert_to_tabs("<s>\nŚlę słać-v\ne-mail e-mail-n\n</s>"), columns=("orth", column))
    assert [token.readings[0].base for token in sentence] == ["słać", "e-mail"]
