import pytest
from queries.tiny_language import add_run, build_hostile_text

from valdsl.cli.main import main


def create_runs(tmp_path_factory, *runs):
    directory = tmp_path_factory.mktemp("shared")
    (directory / "mine.tsv").write_text("sleep\tloc\treject\nsleep\tdat\taccept\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALDSL_CACHE", str(directory / "cache"))
        return [add_run(directory, **run) for run in runs][-1]


@pytest.fixture(scope="session")
def db(tmp_path_factory):
    """A results file whose corpus store the tests do not share."""
    return create_runs(
        tmp_path_factory,
        {"name": "no_gold", "gold": ""},
        {"name": "no_locatives", "locatives": "no"},
        {"name": "decided", "rules": 'decisions "mine.tsv"'},
        {"name": "plain"},
    )


@pytest.fixture(scope="session")
def hostile_db(tmp_path_factory):
    text, rules = build_hostile_text(), "# </script><script>window.hit=1</script>"
    return create_runs(
        tmp_path_factory,
        {"name": "none", "text": text, "rules": 'cue V: skip "all" if [pos = noun]'},
        {"name": "</title><script>window.hit=1</script>", "rules": rules},
    )


@pytest.fixture
def run_command(capsys):
    """Run valdsl, and return its output with runs of spaces collapsed."""

    def run(*arguments, status=0):
        capsys.readouterr()
        assert main(list(map(str, arguments))) == status
        printed = capsys.readouterr()
        return "\n".join(" ".join(line.split()) for line in (printed.err if status else printed.out).splitlines())

    return run
