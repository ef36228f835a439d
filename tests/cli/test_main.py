import os
import subprocess
import sys


def test_options_are_intermixed_and_accept_expanded_globs(cli, corpus):
    files = sorted(corpus.iterdir())
    expected = cli("run", "--corpus", corpus, "g2")
    assert cli("run", "g2", "--corpus", *files, "--jobs", "1", "--db", "other.duckdb") == expected.replace(
        "results.duckdb", "other.duckdb"
    )
    assert "Matches: 1" in cli("find", "g2", "--corpus", corpus, '"taksówkę"')
    assert "bać się in run g2" in cli("show", "bać", "--all", "się")


def test_output_is_utf8_in_any_locale(tmp_path):
    command = [sys.executable, "-m", "valdsl", "run", "g2"]
    process = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "latin-1"}, capture_output=True
    )
    assert (process.returncode, "kupić".encode() in process.stdout) == (0, True)


def test_commands_do_not_import_pandas(tmp_path):
    (tmp_path / "pandas.py").write_text("import os; os._exit(9)")
    assert subprocess.run([sys.executable, "-m", "valdsl", "run", "g2"], cwd=tmp_path).returncode == 0
