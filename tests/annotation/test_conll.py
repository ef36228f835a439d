import bz2
import gzip
import io
import lzma
import re
import zipfile

import pytest
from annotation.treebank_factory import (
    CZECH_SAMPLE,
    annotate_to_string,
    create_run,
    format_sentence,
    parse_misc_columns,
    write_file,
)

from valdsl.annotation import conll
from valdsl.api.annotation import annotate
from valdsl.cli.main import main
from valdsl.util.errors import DataError, UsageError

TEMPLATE = """# text = Čeká naň v zimě
1\tČeká\tčekat\t_\tVB-S---3P-AA---\t_\t0\tPred\t_\t{}
2-3\tnaň\t_\t_\t_\t_\t_\t_\t_\t_
2\tna\tna\t_\tRR--4----------\t_\t1\tAuxP\t_\t_
3\tněj\ton\t_\tP5ZS4--3-------\t_\t2\tObj\t_\tGloss=him or it{}
3.1\tčeká\tčekat\t_\t_\t_\t_\t_\t1:conj\t_
4\tv\tv\t_\tRR--6----------\t_\t1\tAuxP\t_\t_
5\tzimě\tzima\t_\tNNFS6-----A----\t_\t4\tObj\t_\tSpaceAfter=No{}

"""
PLAIN = TEMPLATE.format("_", "", "") * 2
MARKED = TEMPLATE.format("ValenceFrame=N1+R4(na)", "|Valence=Arg", "|Valence=Adjunct") * 2


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    directory = tmp_path_factory.mktemp("learned")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALDSL_CACHE", str(directory / "cache"))
        return create_run("czech", CZECH_SAMPLE, directory / "results.duckdb")


@pytest.mark.parametrize(
    "transform",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip("\n"),
        lambda text: "\n" + text.replace("\n\n", "\n\n\n"),
        lambda text: re.sub(r"(?m)^(\d.*)$", "\\1\t", text),
    ],
    ids=["clean", "windows", "carriage returns", "no last line end", "empty lines", "trailing tabs"],
)
def test_annotation_changes_only_misc_column(db, tmp_path, transform):
    assert annotate_to_string("czech", write_file(tmp_path / "in.conllu", transform(PLAIN)), db) == transform(MARKED)


def test_existing_annotations_are_replaced(db, tmp_path):
    stale = MARKED.replace("=Arg", "=Adjunct").replace("AuxP\t_\t_", "AuxP\t_\tValence=Arg")
    for text in (MARKED, stale):
        assert annotate_to_string("czech", write_file(tmp_path / "in.conllu", text), db) == MARKED


def test_pipe_in_label_is_escaped(db, tmp_path):
    rules = write_file(tmp_path / "any.vrules", 'use "czech-2000"\ncutoff verb >= 1\n')
    treebank = write_file(tmp_path / "in.conllu", format_sentence("jít", "4 a|b") * 3)
    text = annotate_to_string(rules, treebank, create_run(rules, treebank, tmp_path / "own.duckdb"))
    assert parse_misc_columns(text)[0] == ["ValenceFrame=R4(a¦b)", "Valence=Arg"]


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_output_is_replaced_and_keeps_file_mode(db, tmp_path, suffix, codec):
    path = tmp_path / f"in.conllu.{suffix}"
    path.write_bytes(codec.compress(MARKED.replace("=Arg", "=Adjunct").encode()))
    treebank = tmp_path / f"plain.conllu.{suffix}"
    treebank.write_bytes(codec.compress(PLAIN.encode()))
    path.chmod(0o640)
    counts = annotate("czech", treebank, path, db=db)
    assert codec.decompress(path.read_bytes()).decode() == MARKED
    assert (counts.arguments, counts.adjuncts, counts.verbs) == (2, 2, 2)
    assert set(tmp_path.iterdir()) == {path, treebank}
    assert path.stat().st_mode & 0o777 == 0o640


def test_command_writes_to_stdout(db, tmp_path, capsysbinary):
    treebank = write_file(tmp_path / "in.conllu", PLAIN.replace("\n", "\r\n"))
    assert main(["annotate", "czech", str(treebank), "--db", str(db)]) == 0
    assert capsysbinary.readouterr().out.decode() == MARKED.replace("\n", "\r\n")


def test_nonempty_pdeprel_column_is_not_overwritten(db, tmp_path):
    text = format_sentence("číst", "4") + format_sentence("číst", "4").replace("Obj\t_\t_", "Obj\t1\tObj")
    path = write_file(tmp_path / "in.conll", text)
    with pytest.raises(DataError, match=r"in.conll:5: .*no MISC"):
        annotate("czech", path, tmp_path / "out.conll", db=db)
    assert path.read_text("utf-8") == text
    assert list(tmp_path.iterdir()) == [path]


def test_archive_is_converted_to_conllu(db, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("in.conllu", MARKED.replace("=Arg", "=Adjunct"))
    lines = annotate_to_string("czech", tmp_path / "all.zip", db).splitlines()
    expected = [line for line in MARKED.replace("SpaceAfter=No|", "").splitlines() if re.match(r"\d\t", line)]
    assert [line for line in lines if re.match(r"\d", line)] == expected


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_output_does_not_depend_on_chunk_size(db, tmp_path, monkeypatch, line_end):
    monkeypatch.setattr(conll, "_CHUNK_BYTES", 7)
    path = write_file(tmp_path / "in.conllu", PLAIN.replace("\n", line_end))
    annotate("czech", path, output := io.BytesIO(), db=db)
    assert output.getvalue().decode() == MARKED.replace("\n", line_end)


def test_unsupported_inputs_and_outputs_are_rejected(db, tmp_path):
    with pytest.raises(DataError, match="no such"):
        annotate_to_string("czech", tmp_path / "no", db)
    with pytest.raises(UsageError, match="results file"):
        annotate("czech", CZECH_SAMPLE, db, db=db)


def test_run_must_match_rule_file(tmp_path):
    rules = write_file(tmp_path / "mine.vrules", 'use "czech"\n')
    treebank = write_file(tmp_path / "in.conllu", PLAIN)
    db = create_run(rules, CZECH_SAMPLE, tmp_path / "results.duckdb", name="first")
    create_run("czech-2000", CZECH_SAMPLE, db)
    assert annotate_to_string(rules, treebank, db) == MARKED
    with pytest.raises(UsageError, match="`czech-2000` was made with other rules"):
        annotate_to_string(rules, treebank, db, run="czech-2000")
    with pytest.raises(UsageError, match="no run was made with these rules"):
        annotate_to_string("ud", treebank, db)
