"""Measure memory, incremental runs and the serial share on a large corpus, which is derived from a real one.

    python benchmarks/scale.py CORPUS DIRECTORY --tokens 500e6

DIRECTORY receives the corpus, its store and the results: about 50 bytes a token. It is reused by the next call.
"""

import argparse
import os
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from timing import measure_process

from valdsl.corpus.shard import Shard
from valdsl.corpus.store.loader import Corpus, open_corpus
from valdsl.util.arrays import Array, compute_offsets, hash_strings, join_runs, mix_bits
from valdsl.util.workers import Workers

SUBSTITUTION_RATE = 0.15  # of tokens, replaced by others with the same tag
SENTENCES_PER_FILE = 5_000
LOOPBACK_ADDRESS = "127.0.0.1:0"


def get_chosen_readings(shard: Shard) -> Array:
    """Return each word type's last chosen reading, or its first reading if none is chosen."""
    starts = shard.reading_starts[:-1]
    chosen = np.where(shard.reading_chosen, np.arange(len(shard.reading_chosen)), 0)
    return np.maximum(np.maximum.reduceat(chosen, starts), starts)


def get_lemma_hashes(shard: Shard) -> Array:
    """Return the hash of each word type's lemma."""
    return hash_strings(shard.bases)[shard.reading_bases[get_chosen_readings(shard)]]


class VocabularyModel:
    """Heaps' law, `lemmas = k * tokens ** exponent`, fitted to a corpus and a random half of its tokens."""

    def __init__(self, corpus: Corpus) -> None:
        shards = (shard.load() for shard in corpus.shards)
        hashes, counts = np.unique(
            np.concatenate([get_lemma_hashes(shard)[shard.words] for shard in shards]), return_counts=True
        )
        self.exponent = float(np.log2(len(hashes) / (1 - 0.5**counts).sum()))
        self._hashes, self._counts = hashes, counts

    def select_renamed_lemmas(self, copy_index: int) -> Array:
        """Return the hashes of as many rare lemmas as real text would add in the copy `copy_index`."""
        share = (copy_index + 1) ** self.exponent - copy_index**self.exponent if copy_index else 0
        noise = mix_bits(self._hashes + np.uint64(copy_index)) / 2.0**64
        return self._hashes[np.argsort(self._counts * (0.25 + noise))[: int(share * len(self._hashes))]]


def format_sentences(shard: Shard, copy_index: int, renamed_lemmas: Array) -> pa.Array:
    """Return the sentences in vertical format. Substitutions give new sentences, fillers and verb-frame pairs."""
    readings = get_chosen_readings(shard)
    suffix = "".join(chr(ord("a") + int(digit)) for digit in f"{copy_index:03}")
    suffixes = pc.if_else(np.isin(get_lemma_hashes(shard), renamed_lemmas), suffix, "")
    forms, bases = shard.forms.take(shard.word_forms), shard.bases.take(shard.reading_bases[readings])
    tags = shard.tags.take(shard.reading_tags[readings])
    lines = pc.binary_join_element_wise(forms, suffixes, "\t", bases, suffixes, "\t", tags, "\n", "")
    words = shard.words.copy()
    if copy_index:
        generator = np.random.default_rng(copy_index)
        token_tags = shard.reading_tags[readings][words]
        tag_counts, tokens_by_tag = np.bincount(token_tags), np.argsort(token_tags)
        tokens = np.flatnonzero(generator.random(len(words)) < SUBSTITUTION_RATE)
        offsets = compute_offsets(tag_counts)[token_tags[tokens]] + generator.integers(tag_counts[token_tags[tokens]])
        words[tokens] = words[tokens_by_tag[offsets]]
    return pc.binary_join_element_wise("<s>\n", join_runs(lines.take(words), shard.sentence_starts), "</s>\n", "")


def write_corpus(source: Path, directory: Path, token_count: int) -> None:
    with Workers() as workers:
        corpus = open_corpus([source], workers)
    model = VocabularyModel(corpus)
    print(f"Lemmas grow as tokens ** {model.exponent:.2f}.")
    directory.mkdir(parents=True)
    for copy_index in count():
        renamed_lemmas = model.select_renamed_lemmas(copy_index)
        for shard_index, shard in enumerate(corpus.shards):
            sentences = format_sentences(shard.load(), copy_index, renamed_lemmas)
            for start in range(0, len(sentences), SENTENCES_PER_FILE):
                text = "".join(sentences[start : start + SENTENCES_PER_FILE].to_pylist())
                (directory / f"{copy_index:03}-{shard_index:03}-{start:07}.vert").write_text(text, "utf-8")
            if (token_count := token_count - shard.token_count) <= 0:
                return


@contextmanager
def open_cluster(worker_count: int) -> Iterator[str]:
    """Yield the address of a Dask cluster that listens on the loopback interface only."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=LOOPBACK_ADDRESS,
        worker_dashboard_address=LOOPBACK_ADDRESS,
    ) as cluster:
        yield cluster.scheduler_address


def get_cpu_seconds() -> tuple[float, float]:
    """Return the CPU time of the finished child processes, and of the running ones, which are the Dask workers."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))
    return usage.ru_utime + usage.ru_stime, running


def time_run(description: str, rules: str, *options: str, is_edited: bool = True) -> None:
    """Print a row for a run. With `is_edited`, the grammar and the results file are new."""
    if is_edited:
        text = f'use "{rules}"\ncolumns orth, base, tag\nmatch edit: "edit{time.time_ns()}"\n'
        Path("edited.vrules").write_text(text, "utf-8")
        Path("results.duckdb").unlink(missing_ok=True)
    before = get_cpu_seconds()
    seconds, peak = measure_process("-m", "valdsl", "run", "edited.vrules", "--corpus", "corpus", *options)
    driver, workers = np.subtract(get_cpu_seconds(), before)
    share = f"{driver / (driver + workers):.0%}" if options else ""
    print(
        f"| `{rules}`, {description} | {seconds:.1f} | {driver + workers:.1f} | {peak / 1e6:.0f} | {share} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a corpus with NKJP tags")
    parser.add_argument("directory", type=Path)
    parser.add_argument("--tokens", type=float, default=500e6, help="at least this many")
    parser.add_argument("--rules", nargs="+", default=["g2", "polish"])
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="Dask workers; 0 for no cluster")
    arguments = parser.parse_args()
    if not (arguments.directory / "corpus").exists():
        write_corpus(arguments.corpus, arguments.directory / "corpus", int(arguments.tokens))
    os.chdir(arguments.directory)
    os.environ["VALDSL_CACHE"] = str(Path("cache").absolute())

    print("\n| | seconds | CPU seconds | MB | the driver's share of the CPU time |\n|---|--:|--:|--:|--:|")
    if not Path("cache").exists():
        time_run("first run", arguments.rules[0])
    files = sorted(Path("corpus").iterdir())
    for rules in arguments.rules:
        time_run("after a grammar edit", rules)
        # Half a file's sentences, so that it is no duplicate. It sorts into the middle of the corpus.
        middle_file = files[len(files) // 2]
        sentences = middle_file.read_text("utf-8").split("<s>\n")[1::2]
        added_file = middle_file.with_stem(f"{middle_file.stem}-{time.time_ns()}")
        added_file.write_text("".join(f"<s>\n{sentence}" for sentence in reversed(sentences)), "utf-8")
        time_run("after one file is added", rules, is_edited=False)
        if arguments.workers:
            with open_cluster(arguments.workers) as address:
                time_run(f"after a grammar edit, {arguments.workers} Dask workers", rules, "--scheduler", address)
    with Workers() as workers:
        corpus = open_corpus([Path("corpus")], workers, columns=("orth", "base", "tag"))
    print(f"\nThe corpus has {corpus.token_count:,} tokens in {len(corpus.shards)} shards.")


if __name__ == "__main__":
    main()
