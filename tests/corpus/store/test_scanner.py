"""Which files of a directory, glob or archive are read as corpus."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from corpus.helpers import format_sentences, format_xces, open_test_corpus, read_sentences, write_file

import valdsl
from valdsl.cli.main import main
from valdsl.corpus.analyzers import morfeusz
from valdsl.corpus.store import jobs as import_jobs
from valdsl.corpus.store.cache import Cache
from valdsl.util import archives
from valdsl.util.errors import DataError

needs_morfeusz = pytest.mark.skipif(not morfeusz.is_available(), reason="plain text needs Morfeusz")
LINES = [f"Sąsiad numer {number} maluje płot{number} przy domu{number}" for number in range(30)]
OTHER_LINES = [f"Kot{number} śpi" for number in range(30)]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_files(files):
    for name, content in files.items():
        write_file(Path(name), content)


def format_conllu(lines, misc="_"):
    def format_token(index, form):
        return f"{index}\t{form}\t{form}\tX\t_\t_\t{index - 1}\tdep\t_\t{misc}\n"

    return "".join("".join(format_token(*token) for token in enumerate(line.split(), 1)) + "\n" for line in lines)


def format_vertical(lines):
    return "".join("<s>\n" + "".join(f"{form}\t{form}\tign\n" for form in line.split()) + "</s>\n" for line in lines)


def is_locked(path):
    command = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", path]
    return b"lock" in subprocess.run(command, capture_output=True).stderr


def test_scan_keeps_the_lock_of_a_database_under_any_name():
    write_files({"a.xml": format_xces("a")})
    with duckdb.connect("own.db") as connection:
        connection.execute("create table numbers as from range(9); checkpoint; insert into numbers values (9)")
        Path("symlink.txt").symlink_to("own.db")
        Path("hardlink.conllu").hardlink_to("own.db")
        for paths in (["."], ["*"], ["a.xml", "symlink.txt", "hardlink.conllu"]):
            assert open_test_corpus(*paths).documents == ["a.xml"]
        with pytest.raises(DataError, match="DuckDB database"), archives.open_file(Path("own.db")):
            pass
        assert is_locked("own.db")


def test_find_keeps_the_lock_of_an_open_results_file():
    write_files({"a.xml": format_xces("a")})
    with valdsl.run("g2", db="results.duckdb"):
        valdsl.find("g2", "NP", corpus=".")
        assert is_locked("results.duckdb")


def test_corpus_file_with_the_size_of_a_database_is_read():
    write_files({"corpus/a.xml": format_xces("a").ljust(3 * 4096)})
    assert open_test_corpus("corpus").token_count == 1


@pytest.mark.parametrize("task_bytes", [import_jobs.TASK_BYTES, 2000])
def test_formats_in_sibling_directories_count_once(monkeypatch, task_bytes):
    monkeypatch.setattr(import_jobs, "TASK_BYTES", task_bytes)
    retokenized = [LINES[0].replace("przy", "przy z"), *LINES[1:]]
    write_files(
        {
            "a.TEI.ana/2020/sitting.ana.xml": format_xces(*retokenized),
            "b.vert/2020/sitting.vert": format_vertical(LINES),
            "c.conllu/2020/sitting.conllu": format_conllu(LINES),
            "d.txt/2020/sitting.txt": "\n".join(LINES),
        }
    )
    corpus = open_test_corpus(".")
    assert corpus.documents == ["c.conllu/2020/sitting.conllu"]
    assert "2 files with the same text as another" in corpus.notes[-1]
    assert open_test_corpus(".", columns=("orth", "base", "tag")).documents == ["b.vert/2020/sitting.vert"]


def test_compressed_and_archived_copies_count_once():
    write_files({"corpus/x.conllu": format_conllu(LINES), "corpus/y.xml": format_xces("b")})
    write_files({"corpus/x.conllu.gz": gzip.compress(format_conllu(LINES).encode())})
    shutil.make_archive("download", "zip", base_dir="corpus")
    assert open_test_corpus(".").documents == ["corpus/x.conllu", "corpus/y.xml"]
    assert open_test_corpus("download.zip").sentence_count == len(LINES) + 1


@needs_morfeusz
def test_named_plain_text_of_a_named_treebank_counts_once():
    write_files({"x.conllu": format_conllu(LINES), "x.txt": " ".join(LINES), "other/x.txt": "Sąsiad czyta książkę."})
    assert open_test_corpus("x.conllu", "x.txt", "other/x.txt").documents == ["x.conllu", "other/x.txt"]


def test_long_text_under_two_stems_counts_once():
    write_files({"trees.conllu": format_conllu(LINES), "morph.xml": format_xces(*LINES)})
    assert open_test_corpus(".").documents == ["trees.conllu"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.xml", format_xces(*OTHER_LINES)),
        ("x.xml", format_xces(*LINES[:20], *OTHER_LINES)),
        ("x.conllu.gz", gzip.compress(format_conllu([*LINES[1:], "Inne zdanie"]).encode(), mtime=0)),
        ("copy/x.conllu", format_conllu(LINES)),
    ],
    ids=["different", "overlapping", "edited", "copy in the same format"],
)
def test_other_texts_with_the_same_stem_are_read(name, content):
    write_files({"x.conllu": format_conllu(LINES), name: content})
    assert set(open_test_corpus(".").documents) == {"x.conllu", name}


def test_vertical_file_without_columns_is_an_error_unless_it_is_a_duplicate():
    write_files({"x.conllu": format_conllu(LINES), "x.vert": format_vertical(OTHER_LINES)})
    with pytest.raises(DataError, match=r"x\.vert: .*columns"):
        open_test_corpus(".")
    assert open_test_corpus(".", skip_bad=True).documents == ["x.conllu"]
    with pytest.raises(DataError, match="no file could be read"):
        open_test_corpus("x.vert", skip_bad=True)


def test_corrupt_chunk_is_reimported_for_duplicate_detection():
    write_files({"x.conllu": format_conllu(LINES), "x.xml": format_xces(*LINES)})
    open_test_corpus(".")
    cache = Cache.from_environment()
    for name in cache.list_entries("chunk"):
        write_file(cache.directory / name, "damaged")
    assert open_test_corpus("x.*").documents == ["x.conllu"]


@needs_morfeusz
def test_exports_and_the_store_are_not_corpus(monkeypatch):
    monkeypatch.setenv("VALDSL_CACHE", "cache")
    write_files({"text.txt": "Sąsiad maluje płot."})
    assert main(["run", "g2"]) == 0
    for format_name in ("walenty", "tsv", "csv", "json"):
        assert main(["export", "--format", format_name, "-o", f"export-{format_name}"]) == 0
    write_files({"trees.conllu": format_conllu(LINES, "ValenceFrame=np/acc")})
    for _ in range(2):
        corpus = open_test_corpus(".")
        assert (corpus.documents, len(corpus.notes)) == (["text.txt"], 1)
        assert "5 files that valdsl wrote" in corpus.notes[0]


def test_annotated_treebank_is_read_only_if_named_or_alone():
    write_files({"source.conllu": format_conllu(LINES), "out/a.conllu": format_conllu(LINES, "ValenceFrame=np/acc")})
    assert open_test_corpus(".").documents == ["source.conllu"]
    assert open_test_corpus("out/a.conllu").documents == open_test_corpus("out").documents == ["out/a.conllu"]


def test_symlinks_count_once():
    write_files({"corpus/real/a.xml": format_xces("a")})
    Path("corpus/link").symlink_to("real")
    Path("corpus/file.xml").symlink_to("real/a.xml")
    assert open_test_corpus("corpus").documents == ["corpus/real/a.xml"]
    for paths in (["corpus/link", "corpus/real", "corpus/file.xml"], ["corpus/**/*.xml"], ["corpus/*"]):
        assert open_test_corpus(*paths).token_count == 1


def test_parent_of_a_symlink_is_the_parent_of_its_target():
    write_files(
        {"a.xml": format_xces("lexical"), "other/a.xml": format_xces("physical"), "other/inner/b.xml": format_xces("b")}
    )
    Path("link").symlink_to("other/inner")
    for path in ("link/../a.xml", "link/../a.*"):
        assert format_sentences(read_sentences(open_test_corpus(path))) == ["physical"]


@pytest.mark.parametrize("target", ["missing.xml", "link.xml"])
@pytest.mark.parametrize("paths", [["."], ["*.xml"], ["a.xml", "link.xml"]])
def test_dangling_symlink_is_a_bad_file(paths, target):
    write_files({"a.xml": format_xces("a")})
    Path("link.xml").symlink_to(target)
    with pytest.raises(DataError, match=r"link\.xml: "):
        open_test_corpus(*paths)
    corpus = open_test_corpus(*paths, skip_bad=True)
    assert (format_sentences(read_sentences(corpus)), corpus.notes[-1]) == (["a"], "skipped 1 bad file")


@needs_morfeusz
@pytest.mark.parametrize("name", ["licencja-na-zabijanie.txt", "LICENSE", "readme.txt", "rozmowa.log"])
def test_explicitly_named_file_is_read_whatever_its_name(name):
    write_files({name: "Sąsiad maluje płot."})
    assert open_test_corpus(name).documents == [name]


@needs_morfeusz
@pytest.mark.parametrize("attribute", ["__version__", "Morfeusz.dict_id"])
def test_plain_text_is_imported_again_when_the_analyzer_changes(monkeypatch, attribute):
    write_files({"text.txt": "Sąsiad maluje płot.", "a.xml": format_xces("a")})
    assert [open_test_corpus("text.txt", "a.xml").imported_count for _ in range(2)] == [2, 0]
    monkeypatch.setattr(f"morfeusz2.{attribute}", "99" if attribute == "__version__" else lambda _: "99")
    assert [open_test_corpus("text.txt", "a.xml").imported_count for _ in range(2)] == [1, 0]


@needs_morfeusz
def test_text_named_like_a_licence_is_read_in_a_directory():
    names = ["licencja-na-zabijanie.txt", "licencja.txt", "licencja_pl.txt", "LICENSE-CC-BY-4.0.txt", "README.md"]
    write_files(dict.fromkeys(names, "Sąsiad maluje płot."))
    assert open_test_corpus(".").documents == names[:1]
