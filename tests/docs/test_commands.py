import shlex
from itertools import takewhile

import pytest
from docs.command_reference import PAGE, get_examples, get_subparsers, render_reference

from valdsl.cli.main import COMMANDS, main


def test_command_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == render_reference(), "run: python tests/docs/command_reference.py"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_examples_parse(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    assert f"examples:\n  valdsl {name}" in capsys.readouterr().out
    parser = get_subparsers()[name]
    for example in get_examples(parser):
        words = takewhile(lambda word: word not in ("<", ">", "|"), shlex.split(example, comments=True))
        parser.parse_args(list(words)[2:])
