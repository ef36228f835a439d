import bz2
import gzip
import json
import lzma
import shutil
import zipfile
from pathlib import Path

import duckdb
import pytest
from queries.tiny_language import GOLD, RULES, TEXT, write_corpus

import valdsl
from valdsl.cli.main import main
from valdsl.util.file_types import identify_output
from valdsl.util.resources import RULES_DIRECTORY as SHIPPED_RULES

EXPORT = "verb\tframe\tcount\tscore\ngive\tacc\t3\t0.5\n"
INPUTS = [
    "main.vrules",
    "library/tiny.vrules",
    "texts/a.conllu",
    "texts/nested/b.zip",
    "globbed/c.conllu",
    "absolute/d.conllu",
    "linked.conllu",
    "gold.tsv",
    "release/verbs.tsv",
    "verbs.txt",
    "decisions.tsv",
    "results.duckdb",
]


@pytest.fixture(scope="module", params=["current", "without locations", "moved", "moved without locations"])
def project(request, tmp_path_factory):
    """A project whose first run reads all of INPUTS, and whose latest run reads none of them."""
    root = tmp_path_factory.mktemp("overwrite")
    directory = root / "original"
    for name in INPUTS:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALDSL_CACHE", str(root / "cache"))
        patch.chdir(directory)
        for index, name in enumerate(name for name in INPUTS if name.endswith(".conllu")):
            write_corpus(Path(name), TEXT[index:])
        Path("texts/link.conllu").symlink_to("../linked.conllu")
        with zipfile.ZipFile("texts/nested/b.zip", "w") as archive:
            archive.writestr("b.conllu", "1\tsleep\tsleep\t_\tverb\t_\t_\t_\t_\t_\n\n")
        Path("library/tiny.vrules").write_text(RULES, "utf-8")
        Path("main.vrules").write_text('use "library/tiny"\ndecisions "decisions.tsv"')
        Path("decisions.tsv").write_text("sleep\tloc\treject\n")
        Path("gold.tsv").write_text(EXPORT)
        Path("release/verbs.tsv").write_text(GOLD)
        Path("verbs.txt").write_text("give\n")
        corpus = ["texts", "globbed/*.conllu", directory / "absolute"]
        valdsl.run("main.vrules", corpus, gold=["gold.tsv", "release"], verbs="verbs.txt", jobs=1).close()
        valdsl.run("czech", jobs=1).close()
    if "without" in request.param:
        with duckdb.connect(directory / "results.duckdb") as connection:
            connection.execute(
                """update stored_runs set settings = json_merge_patch(settings, '{"locations": null}')"""
            )
    return directory.rename(root / "renamed") if "moved" in request.param else directory


@pytest.fixture
def cli(project, monkeypatch, capsys):
    monkeypatch.chdir(project)

    def run_command(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return capsys.readouterr().err

    return run_command


@pytest.mark.parametrize("name", INPUTS)
def test_input_is_never_replaced(cli, tmp_path, name):
    content = Path(name).read_bytes()
    (tmp_path / "symbolic").symlink_to(Path(name).absolute())
    (tmp_path / "hard").hardlink_to(name)
    for command, output in (("export", name), ("report", tmp_path / "symbolic"), ("export", tmp_path / "hard")):
        assert "never replaced" in cli(command, "-o", output, "--force", status=2)
    assert Path(name).read_bytes() == content


def test_overwriting_non_valdsl_file_requires_force(cli):
    output = Path("texts/notes.txt")
    output.write_text("notes")
    assert "--force" in cli("export", "-o", output, status=2)
    assert output.read_text() == "notes"
    cli("export", "-o", output, "--force")
    cli("export", "-o", output, "--format", "walenty")
    assert "not a valdsl report" in cli("report", "-o", output, status=2)
    output.write_text("")
    cli("report", "-o", output)
    assert identify_output(output.read_bytes()) == "report"


@pytest.mark.parametrize("project", ["current"], indirect=True)
class TestCurrentProject:
    @pytest.mark.parametrize(
        ("format", "suffix", "codec"), [("json", "gz", gzip), ("csv", "XZ", lzma), ("walenty", "bz2", bz2)]
    )
    def test_compressed_export_follows_inner_suffix(self, cli, tmp_path, format, suffix, codec):
        output = tmp_path / f"x.{format}.{suffix}"
        for _ in range(2):
            cli("export", "-o", output)
        content = codec.decompress(output.read_bytes())
        assert identify_output(content[:300]) == format
        assert format != "json" or json.loads(content)

    def test_annotate_never_replaces_a_treebank(self, cli, tmp_path):
        train_path, test_path = (shutil.copy(SHIPPED_RULES / "samples/czech.conllu", tmp_path / name) for name in "ab")
        db, output = tmp_path / "czech.duckdb", tmp_path / "out.conllu"
        valdsl.run("czech", train_path, db=db).close()
        for treebank in (train_path, test_path):
            assert "never replaced" in cli(
                "annotate", "czech", test_path, "--db", db, "-o", treebank, "--force", status=2
            )
        shutil.copy(test_path, output)
        with pytest.raises(valdsl.ValdslError, match="not a valdsl annotation"):
            valdsl.annotate("czech", test_path, output, db=db)
        valdsl.annotate("czech", test_path, output, db=db, force=True)
        valdsl.annotate("czech", test_path, output, db=db)
        valdsl.run("czech", output, db=db).close()
        assert "corpus file" in cli("annotate", "czech", test_path, "--db", db, "-o", output, status=2)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "verb\tframe\ngive\tacc\n",
        "verb\tframe\tcount\tscore\tnote\n",
        EXPORT + "sleep\tloc\n",
        '[\n{"word": "give"}\n]\n',
        "% Walenty\ndać: pewny: _: : perf: subj{np(str)}\n",
        "1\tit\tit\t_\t_\t_\t2\tObj\t_\tArg=Yes|Valence=Arg\n",
        "# text = ValenceFrame=N1\n",
        "<!doctype html>\n<html>\n<head>\n<title>valdsl</title>",
    ],
)
def test_user_file_is_not_identified_as_output(text):
    assert identify_output(text.encode()) is None
