"""Building shards in memory. All inputs are model-written."""

from corpus.helpers import read_shard_sentences
from corpus.samples import XCES_SENTENCES

from valdsl.corpus.blocks import Token
from valdsl.corpus.shard import build_shard


def test_build_shard_preserves_tokens_and_skips_empty_sentences():
    assert read_shard_sentences(build_shard([*XCES_SENTENCES, []])) == XCES_SENTENCES
    assert read_shard_sentences(build_shard([[Token("Hau", ())]])) == XCES_SENTENCES[1:]
