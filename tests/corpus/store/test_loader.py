import os
import pickle
import subprocess
import sys

import pytest
from corpus import samples
from corpus.helpers import (
    format_sentences,
    format_xces,
    list_sentence_locations,
    open_test_corpus,
    read_sentences,
    write_file,
)

from valdsl.cli.main import main
from valdsl.corpus.readers.xml import fast_path
from valdsl.corpus.store import jobs as import_jobs
from valdsl.corpus.store import manifest
from valdsl.corpus.store.cache import Cache, get_disk_usage
from valdsl.corpus.store.garbage import clear_store
from valdsl.corpus.store.locks import acquire_import_lock
from valdsl.util.errors import DataError


@pytest.fixture
def corpus_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 30)
    monkeypatch.setattr(import_jobs, "TASK_BYTES", 120_000)
    for number in range(10, 22):
        write_file(tmp_path / f"corpus/{number}.xml", format_xces(f"w{number} a b", "c " * (number % 7 + 1), "d"))
    return tmp_path / "corpus"


def list_store_files(extension=""):
    cache = Cache.from_environment()
    return [cache.directory / name for name in cache.list_entries(extension)]


def test_only_changed_and_added_files_are_imported(corpus_directory):
    first = open_test_corpus(corpus_directory)
    assert (first.imported_count, first.sentence_count) == (12, 36)
    assert len(first.shards) > 2
    assert list_sentence_locations(first) == [
        (f"{corpus_directory}/{number}.xml", sentence_number)
        for number in range(10, 22)
        for sentence_number in (1, 2, 3)
    ]
    calls, expected = [], read_sentences(first)
    reopened = open_test_corpus(corpus_directory, progress=lambda *call: calls.append(call))
    assert (reopened.imported_count, reopened.fingerprint, calls) == (0, first.fingerprint, [])

    size = write_file(corpus_directory / "00.xml", format_xces("new")).stat().st_size
    added = open_test_corpus(corpus_directory, progress=lambda *call: calls.append(call))
    assert (added.imported_count, calls[-1], read_sentences(added)[1:]) == (1, (size, size), expected)

    original_status = (corpus_directory / "00.xml").stat()
    write_file(corpus_directory / "00.xml", format_xces("old"))
    os.utime(corpus_directory / "00.xml", ns=(original_status.st_atime_ns, original_status.st_mtime_ns))
    changed = open_test_corpus(corpus_directory)
    assert (changed.imported_count, format_sentences(read_sentences(changed))[0]) == (1, "old")
    assert len({first.fingerprint, added.fingerprint, changed.fingerprint}) == 3

    (corpus_directory / "00.xml").unlink()
    (corpus_directory / "10.xml").touch()
    assert open_test_corpus(corpus_directory).fingerprint == first.fingerprint


def test_shards_depend_on_neither_jobs_nor_history(corpus_directory, tmp_path, monkeypatch):
    fresh = open_test_corpus(corpus_directory, jobs=2)
    monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "other"))
    assert format_sentences(read_sentences(open_test_corpus(corpus_directory / "*7.xml", corpus_directory / "12.xml")))[
        ::3
    ] == [
        "w17 a b",
        "w12 a b",
    ]
    later = open_test_corpus(corpus_directory)
    assert (later.imported_count, later.shards, later.fingerprint) == (10, fresh.shards, fresh.fingerprint)
    selection = open_test_corpus(corpus_directory / "15.xml", corpus_directory / "11.xml")
    assert (selection.imported_count, format_sentences(read_sentences(selection))[::3]) == (0, ["w15 a b", "w11 a b"])
    assert pickle.loads(pickle.dumps(later.shards)) == later.shards


def test_files_imported_before_an_error_stay_cached(corpus_directory):
    write_file(corpus_directory / "15.xml", format_xces("A&B"))
    with pytest.raises(DataError, match=r"15\.xml:4"):
        open_test_corpus(corpus_directory)
    write_file(corpus_directory / "15.xml", format_xces("AB"))
    assert open_test_corpus(corpus_directory).imported_count == 7


LARGE_FILES = {
    "xces": format_xces(*(f"a w{number} b" for number in range(60))),
    "xces with false split points": format_xces(*(["a b", "c <!--<sentence>--> d"] * 30)),
    "nkjp": samples.build_tei_document(
        "".join(f"<s>{samples.build_nkjp_token(number, number, [], 0)}</s>" for number in range(60))
    ),
    "conllu": (samples.CONLLU + "\n") * 40,
    "vertical": samples.VERTICAL * 60,
}


@pytest.mark.parametrize("format_name", LARGE_FILES)
def test_large_file_is_read_in_parts_and_blocks(tmp_path, monkeypatch, format_name):
    columns = ("orth", "base", "tag")
    expected = read_sentences(
        open_test_corpus(write_file(tmp_path / "whole", LARGE_FILES[format_name]), columns=columns)
    )
    monkeypatch.setattr(import_jobs, "TASK_BYTES", 2000)
    monkeypatch.setattr(fast_path, "BUFFER_BYTES", 700)
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 50)
    corpus = open_test_corpus(write_file(tmp_path / "parts", LARGE_FILES[format_name]), columns=columns)
    assert len(corpus.shards) > 1
    assert read_sentences(corpus) == expected
    assert [number for _, number in list_sentence_locations(corpus)] == list(range(1, len(expected) + 1))


def test_error_in_a_part_reports_line_in_whole_file(tmp_path, monkeypatch):
    monkeypatch.setattr(import_jobs, "TASK_BYTES", 2000)
    with pytest.raises(DataError, match=":255: "):
        open_test_corpus(write_file(tmp_path / "file", LARGE_FILES["xces"].replace("w50", "A&B")))


def flip_bit(path):
    """Corrupt the file at `path`, preserving its size and modification time."""
    status, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("corrupt_file", [flip_bit, lambda path: path.write_bytes(b""), os.unlink])
@pytest.mark.parametrize("extensions", ["shard", "corpus", "shard chunk", "shard record", "corpus shard chunk record"])
def test_corrupt_store_is_rebuilt(corpus_directory, corrupt_file, extensions):
    expected = read_sentences(open_test_corpus(corpus_directory))
    for extension in extensions.split():
        for path in list_store_files(extension):
            corrupt_file(path)
    assert read_sentences(open_test_corpus(corpus_directory)) == expected


def test_removed_shard_is_rebuilt_unless_corpus_changed(corpus_directory):
    corpus = open_test_corpus(corpus_directory)
    expected = read_sentences(corpus)
    clear_store(Cache.from_environment())
    assert read_sentences(corpus) == expected
    write_file(corpus_directory / "10.xml", format_xces("new"))
    open_test_corpus(corpus_directory)
    with pytest.raises(DataError, match="changed during the run"):
        read_sentences(corpus)


def test_garbage_collection_removes_stale_files(corpus_directory):
    counts = []
    for word in "abcd":
        write_file(corpus_directory / "99.xml", format_xces(word))
        write_file(Cache.from_environment().directory / f"{word * 32}.partial", "left by a killed run")
        open_test_corpus(corpus_directory)
        counts.append(len(list_store_files()))
    assert counts[1] == counts[3]
    assert not list_store_files("partial")


def test_cache_clear_preserves_foreign_files(corpus_directory, capsys):
    open_test_corpus(corpus_directory)
    foreign_file = write_file(Cache.from_environment().directory / "thesis.shard", "mine")
    assert main(["cache"]) == 0
    assert str(corpus_directory) in capsys.readouterr().out
    with acquire_import_lock(Cache.from_environment(), "a" * 32):
        assert main(["cache", "--clear"]) == 1
    assert main(["cache", "--clear"]) == 0
    assert (get_disk_usage(Cache.from_environment()), foreign_file.read_text()) == (0, "mine")


def test_unchanged_corpus_opens_without_heavy_imports(corpus_directory):
    open_test_corpus(corpus_directory)
    script = (
        "import sys; from valdsl.corpus.store.loader import open_corpus, Workers;"
        "open_corpus(sys.argv[1:], Workers());"
        "assert not {'lxml', 'multiprocessing', 'numpy', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, corpus_directory], check=True)


def test_single_file_reports_intermediate_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(fast_path, "BUFFER_BYTES", 100_000)
    path, calls = write_file(tmp_path / "file", format_xces(*["a b c"] * 4000)), []
    open_test_corpus(path, progress=lambda done, total: calls.append(done / total))
    assert calls == sorted(calls)
    assert 0 == calls[0] < calls[1] < calls[-1] == 1
