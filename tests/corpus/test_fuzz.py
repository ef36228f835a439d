"""A corrupted file must give a valid shard or a one-line error."""

import gzip
import os
import random

import numpy as np
import pytest
from corpus import samples
from corpus.archive_samples import ARCHIVES
from corpus.helpers import open_test_corpus, read_shard_sentences, write_file

from valdsl.corpus.blocks import MAX_SENTENCE_TOKENS
from valdsl.util.errors import ValdslError

ROUND_COUNT = int(os.environ.get("VALDSL_FUZZ_ROUNDS", 40))
SEEDS = {
    **{name: getattr(samples, name).encode() for name in ("XCES", "NKJP", "TEI", "CONLLU", "GRAPH", "VERTICAL")},
    **{name: content.encode() for name, content in samples.PML.items() if name != "t.w"},
    **ARCHIVES,
    "gz": gzip.compress(samples.XCES.encode(), mtime=0),
    "text": "— Miałem psa? — spytał prof. Nowak.\nPrze-\nczytał m.in. „to”...\n\nKoniec".encode(),
}
FRAGMENTS = [
    *(bytes([byte]) for byte in b"\0\t\n\r <>&\"'-._#019/\xff"),
    b"<!--",
    b"\n\n",
    b"9" * 30,
    "\u2028\xa0".encode(),
]


def mutate_bytes(data, rng):
    for _ in range(rng.randint(1, 3)):
        start, copy_start = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        fragment = rng.choice([b"", rng.choice(FRAGMENTS), data[copy_start : copy_start + rng.randrange(60)]])
        data = data[:start] + fragment + data[start + rng.choice([0, 1, len(fragment), len(fragment), 20]) :]
    return data


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_file_gives_valid_shard_or_error(tmp_path, seed):
    rng = random.Random(seed)
    for name, content in samples.PML.items():
        write_file(tmp_path / name, content)
    for _ in range(ROUND_COUNT):
        path = write_file(tmp_path / seed, mutate_bytes(SEEDS[seed], rng))
        try:
            corpus = open_test_corpus(
                tmp_path / "t.a" if seed in samples.PML else path, columns=("orth", "base", "tag")
            )
        except ValdslError as error:
            assert "\n" not in error.args[0]
            continue
        for shard in (ref.load() for ref in corpus.shards):
            assert shard.sentence_starts[0] == 0
            assert np.diff(shard.reading_starts).min() > 0
            for sentence in read_shard_sentences(shard):
                assert 0 < len(sentence) <= MAX_SENTENCE_TOKENS
                assert all(-1 <= token.head <= len(sentence) for token in sentence)
