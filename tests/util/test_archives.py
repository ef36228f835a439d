import bz2
import gzip
import lzma

import pytest
from corpus.archive_samples import ARCHIVES, FILES, build_zip
from corpus.helpers import format_sentences, format_xces, open_test_corpus, read_sentences, write_file

from valdsl.util import archives
from valdsl.util.errors import DataError


@pytest.fixture
def directory_corpus(tmp_path):
    for name, content in FILES.items():
        write_file(tmp_path / "plain" / name, content)
    return open_test_corpus(tmp_path / "plain")


def test_non_corpus_files_are_ignored_and_counted(directory_corpus):
    assert len(directory_corpus.documents) == 4
    assert [note.split(":")[0] for note in directory_corpus.notes] == [
        "passed over 3 files with no corpus",
        "passed over 1 plain text file beside annotated ones",
    ]


@pytest.mark.parametrize("archive_type", ARCHIVES)
@pytest.mark.parametrize("max_buffered_bytes", [0, 1 << 20])
def test_archive_equals_directory(directory_corpus, tmp_path, archive_type, max_buffered_bytes, monkeypatch):
    monkeypatch.setattr(archives, "_MAX_BUFFERED_BYTES", max_buffered_bytes)
    corpus = open_test_corpus(write_file(tmp_path / "archive", ARCHIVES[archive_type]))
    assert read_sentences(corpus) == read_sentences(directory_corpus)
    assert corpus.documents[0] == f"{tmp_path}/archive{'/inner.tgz' * (archive_type == 'nested')}/a/trees.conllu"


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_files_equal_uncompressed_files(directory_corpus, tmp_path, suffix, module):
    for name, content in FILES.items():
        path = write_file(tmp_path / "packed" / f"{name}.{suffix}", module.compress(content.encode()))
    assert read_sentences(open_test_corpus(tmp_path / "packed")) == read_sentences(directory_corpus)
    with archives.open_file(path) as stream:
        assert stream.read() == content.encode()
    write_file(path, path.read_bytes()[:-9])
    with pytest.raises(DataError, match=f"{path.name}: .*truncated"), archives.open_file(path) as stream:
        stream.read()


@pytest.mark.parametrize("archive_type", ARCHIVES)
def test_truncated_archive_raises_data_error(tmp_path, archive_type):
    with pytest.raises(DataError, match=r"archive: .*truncated"):
        open_test_corpus(
            write_file(tmp_path / "archive", ARCHIVES[archive_type][: 1536 if archive_type == "tar" else -30])
        )


def test_paths_and_globs_expand_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("x/1.xml", "x/y/2.xml", "z[1].xml"):
        write_file(tmp_path / name, format_xces(name))
    write_file(tmp_path / "README.md", "Korpus.")
    (tmp_path / "x/y/up").symlink_to(tmp_path / "x")
    assert open_test_corpus("x").documents == ["x/1.xml", "x/y/2.xml"]
    assert open_test_corpus("z[1].xml", "x/*.xml", "x", "README.md").documents == ["z[1].xml", "x/1.xml", "x/y/2.xml"]
    (tmp_path / "empty").mkdir()
    for paths, cause in [
        (["x", "empty"], "empty: is empty"),
        (["*.no"], "no such file"),
        (["READ*.md"], "no corpus"),
    ]:
        with pytest.raises(DataError, match=cause):
            open_test_corpus(*paths)


def test_skipping_bad_files_is_opt_in_and_counted(tmp_path):
    archive = write_file(
        tmp_path / "c.zip", build_zip({"1": format_xces("a"), "2": format_xces("b", "A&B"), "3": format_xces("c")})
    )
    corpus = open_test_corpus(archive, skip_bad=True)
    assert format_sentences(read_sentences(corpus)) == ["a", "c"]
    assert "c.zip/2:7: " in corpus.notes[0]
    assert corpus.notes[1] == "skipped 1 bad file"
    with pytest.raises(DataError, match=r"c\.zip/2:7: "):
        open_test_corpus(archive)
