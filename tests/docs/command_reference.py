"""Generate docs/commands.md from the parsers: python tests/docs/command_reference.py"""

import argparse
from pathlib import Path

from valdsl.cli.main import COMMANDS, build_parser

PAGE = Path(__file__).resolve().parents[2] / "docs" / "commands.md"
INTRODUCTION = """\
<!-- Written by `python tests/docs/command_reference.py`; change the commands, not this page. -->
# Commands

Results go to stdout, and progress and messages to stderr. The exit status is 0 on success, 1 for bad data or failed
rule tests, and 2 for bad usage or a bad rule file.
"""


def get_subparsers():
    [commands] = [
        action for action in build_parser(COMMANDS)._actions if isinstance(action, argparse._SubParsersAction)
    ]
    return commands.choices


def get_examples(parser):
    return [line.strip() for line in parser.epilog.splitlines()[1:]]


def render_reference():
    """Read the parsers' actions, since argparse's layout varies with Python and the terminal."""
    index = [f"| [`{name}`](#{name}) | {description} |" for name, (_, description) in COMMANDS.items()]
    sections = [_format_section(name, parser) for name, parser in get_subparsers().items()]
    return "\n".join([INTRODUCTION, "| command | purpose |", "|---|---|", *index, "", *sections])


def _format_section(name, parser):
    rows = [
        _format_row(action) for action in parser._actions if action.dest != "help" and action.help != argparse.SUPPRESS
    ]
    description = parser.description[0].upper() + parser.description[1:]
    examples = ["```sh", *get_examples(parser), "```"]
    return "\n".join(
        [f"## {name}", "", f"{description}.", "", *examples, "", "| argument | meaning |", "|---|---|", *rows, ""]
    )


def _format_row(action):
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    value = {0: "", "?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}.get(action.nargs, value)
    usage = f"{', '.join(action.option_strings)} {value}".strip()
    cells = f"`{usage}`", (action.help or "") % vars(action)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(render_reference(), "utf-8", newline="\n")
