import json
from pathlib import Path

import pytest
from docs.markdown import DOCS, PAGES, find_code_blocks, replay_session

import valdsl
from valdsl.cli.main import main
from valdsl.corpus.analyzers import morfeusz


def parametrize_blocks(pages, *languages):
    blocks = [block for page in pages for block in find_code_blocks(page, *languages)]
    return pytest.mark.parametrize("block", blocks, ids=[block.location for block in blocks])


@pytest.fixture(scope="module")
def sample_runs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALDSL_CACHE", str(directory / "cache"))
        for rules in ("g1", "g2"):
            valdsl.run(rules, db=directory / "results.duckdb").close()
    return directory


def test_tutorial_output_matches_without_morfeusz(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(morfeusz, "is_available", lambda: False)
    rule_path = Path("rules/mine.vrules")
    for block in find_code_blocks(DOCS / "tutorial.md", "console", "vrules", "diff"):
        if block.language == "console":
            replay_session(block, capsys)
        elif block.language == "vrules":
            rule_path.write_text(block.code, "utf-8")
        else:
            old_line, new_line = (line[1:] for line in block.code.splitlines())
            rule_path.write_text(rule_path.read_text("utf-8").replace(old_line, new_line), "utf-8")
    assert "cp/że" in Path("report.html").read_text("utf-8")


@parametrize_blocks([DOCS / "browsing.md"], "console", "python")
def test_browsing_examples_run(block, sample_runs, monkeypatch, capsys):
    monkeypatch.chdir(sample_runs)
    if block.language == "console":
        replay_session(block, capsys)
    else:
        exec(block.code, {})
        assert "np/acc+np/dat" in capsys.readouterr().out


@parametrize_blocks([DOCS / "recipes.md"], "sql")
def test_recipe_returns_rows(block, sample_runs, capsys):
    assert main(["sql", block.code, "--db", str(sample_runs / "results.duckdb"), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)


@parametrize_blocks(PAGES, "vrules")
def test_rule_example_loads_and_passes_its_tests(block, tmp_path):
    (tmp_path / "example.vrules").write_text(block.code, "utf-8")
    assert not valdsl.check(tmp_path / "example.vrules").failed
