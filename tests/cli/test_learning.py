import os
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest
from api.corpora import VALID_SENTENCE, write_conllu

from valdsl.api import observations, runs
from valdsl.cli import learning
from valdsl.cli.progress import ProgressReporter
from valdsl.dsl.loader import list_shipped_rules

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.mark.parametrize("rules", list_shipped_rules())
def test_sample_summary_fits_one_screen(cli, rules):
    output = cli("run", rules)
    assert "bundled sample" in output
    assert "Lexicon:" in output
    assert "precision" in output or rules.endswith(("english", "nouns", "adjectives"))  # their samples have no gold
    lines = [line for line in output.splitlines() if not line.endswith("%")]  # without progress lines
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100


def test_changed_settings_reuse_observations(cli, tmp_path, monkeypatch):
    rules = tmp_path / "mine.vrules"
    rules.write_text('use "g2"\nmatch extra: "kawę"')
    cli("run", rules)
    monkeypatch.setattr(observations, "Extractor", None)
    rules.write_text('use "g2"\ncutoff pair >= 5\nselect t_test\nmatch extra: "kawę"')
    cli("run", rules, "--name", "strict")
    assert cli("sql", "select min(count) >= 5 as x from lexicon where run = 'strict'", "--format", "csv").split() == [
        "x",
        "true",
    ]
    lines = cli("sql", "select line from rule_hits where rule = 'extra' order by run", "--format", "csv")
    assert lines.split() == ["line", "2", "4"]


def test_malformed_file_is_reported_and_previous_run_is_preserved(cli, corpus):
    cli("run", "g2", "--corpus", corpus)
    expected = cli("export")
    (corpus / "1.xml").write_text("<cesAna>\n<tok><orth>A&B</orth></tok></cesAna>")
    assert "1.xml:2: bad XML" in cli("run", "g2", "--corpus", corpus, status=1)
    assert cli("export") == expected
    assert "1.xml" in cli("run", "g2", "--corpus", corpus, "--skip-bad-files")


@pytest.mark.parametrize(
    ("rules", "words", "cause"),
    [
        ("g2", "vidí/vidět/VB-S---3P-AA--- lžíci/lžíce/NNFS4-----A----", "another tagset"),
        ("g2", "widzi/_/fin:sg:ter:imperf łyżkę/_/subst:sg:acc:f", "need lemmas"),
        ("g2", "widzi/widzieć/_", "need tags"),
        ("czech", "vidí/vidět/VB-S---3P-AA---", "need dependency trees"),
        ("g2", f"{VALID_SENTENCE} {VALID_SENTENCE}", "no cue at all"),
    ],
)
def test_incompatible_corpus_is_rejected(cli, tmp_path, rules, words, cause):
    assert cause in cli("run", rules, "--corpus", write_conllu(tmp_path / "c.conllu", *[words] * 60), status=1)
    assert not (tmp_path / "results.duckdb").exists()


def test_unknown_tags_are_reported_with_count_and_location(cli, tmp_path):
    path = write_conllu(tmp_path / "c.conllu", *[VALID_SENTENCE] * 20, "widzi/widzieć/fin:sg:ter:imperf x/x/odd:tag")
    for _ in range(2):  # also when the observations are reused
        output = cli("run", "g2", "--corpus", path)
        assert "1 of 42 tokens" in output
        assert "`odd:tag` in " in output
        assert "sentence 21, token 2" in output


def test_invalid_arguments_exit_with_usage_error(cli, tmp_path):
    assert "did you mean `polish`" in cli("run", "polsh", status=2)
    (tmp_path / "empty.vrules").write_text("")
    assert "has no `cue`" in cli("run", "empty", status=2)
    assert "--calibrate" in cli("run", "g2", "--set", "statistic=calibrated", status=2)


@requires_posix
def test_watch_continues_after_rule_error(tmp_path):
    rules = tmp_path / "mine.vrules"
    rules.write_text('use "g2"')
    command = [sys.executable, "-m", "valdsl", "run", rules, "--watch"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:

        def read_until_idle():
            return "".join(takewhile(lambda line: "Watching" not in line, process.stdout))

        try:
            assert "binomial *" in read_until_idle()
            rules.write_text('use "g2"\nselect nothing_known')
            assert "mine.vrules:2:8" in read_until_idle()
            rules.write_text('use "g2"\nselect t_test')
            assert "t_test *" in read_until_idle()
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
    assert process.returncode == 130


def test_files_without_lemmas_or_trees_yield_no_cues(cli, tmp_path):
    row = "1\tgoes\t{}\tVERB\t_\t_\t{}\troot\t_\t_\n2\tit\tit\tPRON\t_\t_\t{}\tobj\t_\t_\n\n"
    for name, fields in {"complete": ("go", 0, 1), "no-lemma": ("_", 0, 1), "no-tree": ("go", "_", "_")}.items():
        (tmp_path / f"{name}.conllu").write_text(row.format(*fields))
    output = cli("run", "ud", "--corpus", "*.conllu")
    assert "missing or ambiguous lemma or label: 1" in output
    assert "sentences with no tree: 1" in output
    assert cli("sql", "select verb, frame from observations", "--format", "csv").split() == ["verb,frame", "go,np/acc"]


def test_ineffective_arguments_are_reported(cli, tmp_path):
    (tmp_path / "g2.vrules").write_text(
        'use "g2"\nselect mle'
    )  # a file that uses its own name imports the shipped file
    assert "would have no effect" in cli("run", "g2", "--set", "statistic=t_test", status=2)
    (tmp_path / "czech.tsv").write_text("dát\tN4\n", "utf-8")
    (tmp_path / "verbs.txt").write_text("dát\nbać sie\n", "utf-8")
    output = cli("run", "g2", "--gold", "czech.tsv", "--verbs", "verbs.txt")
    assert "Nothing is scored against czech" in output
    assert "no gold has: 1, such as bać sie" in output
    assert "as Polish" in cli("explain", "czech", "I see", status=2)


def test_invalid_results_file_fails_before_corpus_import(cli, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "read_corpus", lambda *_: pytest.fail("the corpus was read"))
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a valdsl results file" in cli("run", "g2", "--corpus", corpus, "--db", "notes.txt", status=1)


def test_rule_error_is_reported_first_and_creates_no_results_file(cli, tmp_path):
    (tmp_path / "bad.vrules").write_text("rule NP: [")
    for db in ("new.duckdb", "bad.vrules"):
        assert "the text ends too early" in cli("run", "bad.vrules", "--db", db, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["bad.vrules"]


def test_sample_run_never_replaces_real_run(cli, corpus):
    assert "Replaced" not in cli("run", "g2")
    assert "Replaced run `g2`" in cli("run", "g2", "--corpus", corpus / "0.xml")
    expected = cli("export")
    assert "--corpus" in cli("run", "g2", status=2)
    assert cli("export") == expected
    assert "Replaced" not in cli("run", "g2", "--name", "sample")


@requires_posix
@pytest.mark.parametrize("stage", ["commit", "summary"])
def test_interrupt_after_commit_reports_saved_run(cli, monkeypatch, stage):
    cli("run", "g2")
    record_commit = ProgressReporter.record_commit

    def interrupt_commit(reporter, run):
        signal.raise_signal(signal.SIGINT)
        record_commit(reporter, run)

    if stage == "commit":
        monkeypatch.setattr(ProgressReporter, "record_commit", interrupt_commit)
    else:
        monkeypatch.setattr(learning, "print_summary", lambda _: signal.raise_signal(signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        output = cli("run", "g2", status=130)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert "Replaced run `g2`" in output
    assert "run `g2` was saved" in output
    assert "interrupted" not in output


@requires_posix
@pytest.mark.parametrize("size_limit", [1000, 5000, 20_000])
def test_failed_first_write_leaves_no_file(tmp_path, size_limit):
    code = (
        "import resource; from valdsl.database.results_file import ResultsFile;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, [{size_limit}] * 2); ResultsFile.open_for_writing('results.duckdb')"
    )
    process = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "the disk is full" in process.stderr.splitlines()[-1]
    assert list(tmp_path.iterdir()) == []


def test_truncated_results_file_is_reported_and_kept(cli):
    cli("run", "g2")
    path = Path("results.duckdb")
    for size in (path.stat().st_size // 2, 12_288, 100):
        os.truncate(path, size)
        for command in (["export"], ["run", "g2"], ["sql", "from lexicon"]):
            assert "truncated or damaged" in cli(*command, status=1)
        assert path.stat().st_size == size


def test_in_memory_run_does_not_name_a_results_file(cli):
    output = cli("run", "g2", "--db", ":memory:")
    assert "Lexicon:" in output
    assert "The results are in" not in output


def test_run_reports_unknown_gold_labels_and_observed_f(cli, tmp_path):
    (tmp_path / "gold.tsv").write_text("dać\tnp/acc+np/dat\npomagać\tnp/dativ\nmierzwić\tnp/acc\n", "utf-8")
    output = cli("run", "g2", "--gold", "gold.tsv")
    assert "gold.tsv:2: 1 row with a label that the rules cannot produce" in output
    assert "observed verbs" in output
