"""`lemma_prior`, and the Polish rule that chooses lemmas by it."""

from functools import partial

import pytest

import valdsl
from valdsl.corpus.blocks import Reading, Token
from valdsl.corpus.shard import build_shard
from valdsl.matcher.lemma_priors import count_lemmas, find_low_priors, sum_lemma_counts
from valdsl.util.errors import RuleError

AMBIGUOUS = Token("ab", (Reading("a", "conj", False), Reading("b", "conj", True)))


def build_counted_shard(**token_counts):
    """Return a shard with `AMBIGUOUS` first, and then the given number of unambiguous tokens of each lemma."""
    sentences = [[Token(base, (Reading(base, "conj", True),))] * count for base, count in token_counts.items()]
    return build_shard([[AMBIGUOUS], *sentences])


def list_low_lemmas(shard, lemma_counts=None):
    return shard.bases.take(shard.reading_bases[find_low_priors(shard, lemma_counts)]).to_pylist()


@pytest.mark.parametrize(
    ("token_counts", "expected"),
    [({}, []), ({"a": 2}, []), ({"a": 3}, ["b"]), ({"a": 22, "b": 2}, []), ({"a": 2, "b": 23}, ["a"]), ({"c": 50}, [])],
)
def test_prior_is_low_against_a_much_more_frequent_rival(token_counts, expected):
    assert list_low_lemmas(build_counted_shard(**token_counts)) == expected


def test_counts_are_summed_over_shards():
    shards = [build_counted_shard(), build_counted_shard(a=2, c=50), build_counted_shard(a=1)]
    lemma_counts = sum_lemma_counts([partial(count_lemmas, shard) for shard in shards])
    assert [list_low_lemmas(shard, lemma_counts) for shard in shards] == [["b"]] * 3


def test_unknown_value_is_rejected(tmp_path):
    (tmp_path / "r.vrules").write_text("rule X: [lemma_prior = lo]")
    with pytest.raises(RuleError, match="`lo` is not a value of `lemma_prior`"):
        valdsl.check(tmp_path / "r.vrules")


def test_polish_overrides_the_taggers_unsupported_lemma(tmp_path):
    def format_sentence(form, *lemmas):
        readings = "".join(
            f"<lex disamb='{int(n == 0)}'><base>{lemma}</base><ctag>fin:sg:pri:imperf</ctag></lex>"
            for n, lemma in enumerate(lemmas)
        )
        return f"<chunk type='s'><tok><orth>{form}</orth>{readings}</tok></chunk>"

    sentences = format_sentence("każę", "kazić", "kazać") + format_sentence("kazuję", "kazać") * 3
    (tmp_path / "morph.xml").write_text(f"<cesAna><chunkList>{sentences}</chunkList></cesAna>", "utf-8")
    with valdsl.run("polish", tmp_path / "morph.xml", db=tmp_path / "r.duckdb") as results:
        assert results.file.fetch_rows("select verb, count(*) from observations group by verb") == [("kazać", 4)]
