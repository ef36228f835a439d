import pytest
from api.corpora import write_xces_corpus

from valdsl.cli.main import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command in `tmp_path`, asserts its exit status and returns stdout + stderr."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        return "".join(capsys.readouterr())

    return run_command


@pytest.fixture
def corpus(tmp_path):
    return write_xces_corpus(tmp_path / "corpus")
