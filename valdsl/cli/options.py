"""The definition of a subcommand, and the arguments that several subcommands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

STREAM_OUTPUT_HELP = "compressed if it ends in .gz, .xz or .bz2; default: stdout"


class Command(NamedTuple):
    add_arguments: Callable[[ArgumentParser], None]
    execute: Callable[[Namespace], int | None]  # returns the exit status; None means 0
    examples: list[str]


def add_db_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--db",
        type=Path,
        default=Path("results.duckdb"),
        metavar="FILE",
        help="the results file (default: %(default)s)",
    )


def add_format_option(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: %(default)s")


def add_results_options(parser: ArgumentParser, default_help: str = "the latest") -> None:
    add_db_option(parser)
    parser.add_argument("--run", metavar="RUN", help=f"the run to read (default: {default_help})")


def add_output_options(parser: ArgumentParser, help_text: str = STREAM_OUTPUT_HELP) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=help_text)
    parser.add_argument(
        "--force", action="store_true", help="replace an output file that valdsl did not write, unless it is an input"
    )


def add_rule_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", help="a rule file, or the name of a shipped one such as g2")
    parser.add_argument(
        "--set", action="append", default=[], type=_parse_assignment, metavar="NAME=VALUE", help="override a `param`"
    )


def add_corpus_options(parser: ArgumentParser, default_help: str = "the rule file's") -> None:
    add_paths_option(parser, "--corpus", f"a corpus file, directory, archive or glob (default: {default_help})")
    add_analyzer_option(parser)
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        type=_parse_assignment,
        metavar="KEY=VALUE",
        help="read only the documents with this metadata; VALUE may be a glob; repeatable",
    )
    parser.add_argument("--skip-bad-files", action="store_true", help="count unreadable corpus files and continue")


def add_analyzer_option(parser: ArgumentParser, default_help: str = "the rule file's") -> None:
    help_text = (
        f"for plain text: morfeusz, or spacy:MODEL with a pipeline's name or directory (default: {default_help})"
    )
    parser.add_argument("--analyzer", metavar="ANALYZER", help=help_text)


def add_paths_option(parser: ArgumentParser, option: str, help_text: str) -> None:
    parser.add_argument(option, action="append", default=[], type=Path, metavar="PATH", help=f"{help_text}; repeatable")


def add_limit_options(parser: ArgumentParser, help_text: str, default: int) -> None:
    help_text += " (default: %(default)s)"
    parser.add_argument("--limit", type=_parse_limit, default=default, metavar="N", help=help_text)
    parser.add_argument("--all", action="store_const", const=None, dest="limit", help="no limit")


def add_example_options(parser: ArgumentParser, default: int) -> None:
    help_text = "sentences for each frame or schema (default: %(default)s)"
    parser.add_argument("--examples", type=int, default=default, metavar="N", help=help_text)
    parser.add_argument("--places", action="store_true", help="print each sentence's location, for `explain --at`")


def _parse_assignment(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not (separator and name.strip() and value.strip()):
        raise ArgumentTypeError(f"`{text}` is not NAME=VALUE")
    return name.strip(), value.strip()


def _parse_limit(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise ArgumentTypeError(f"`{text}` is not a positive integer; --all removes the limit")
    return int(text)
