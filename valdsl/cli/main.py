"""Dispatch to a subcommand, and turn errors into messages and exit statuses."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Collection, Sequence
from importlib import import_module
from typing import Any

from valdsl import __version__
from valdsl.util.errors import ValdslError
from valdsl.util.text import print_message
from valdsl.util.workers import configure_process

# Each command's module in this package, whose own `COMMANDS` defines it, and its description.
# Only the module of the invoked command is imported, which keeps start-up short.
COMMANDS = {
    "run": ("learning", "learn a dictionary from a corpus"),
    "sql": ("results", "query a results file"),
    "export": ("results", "write a run's frames as a table, or its entries as Walenty text, JSON or TEI"),
    "tables": ("results", "print F for each statistic, corpus, grammar, gold and cutoff"),
    "agreement": ("results", "score each of a run's gold dictionaries against the others"),
    "annotate": ("learning", "mark arguments and adjuncts in new text, as CoNLL-U"),
    "init": ("workspace", "start a project from a shipped rule file"),
    "check": ("debugging", "compile a rule file and run the tests in it"),
    "explain": ("debugging", "show how the rules treat a sentence, or why a rule does not match"),
    "find": ("debugging", "list the corpus's matches of a rule or a pattern"),
    "hits": ("results", "count each rule's matches in a run, and point out dead rules"),
    "show": ("show", "show a lemma's entry and frames, or the lemmas of a frame or label"),
    "compare": ("comparison", "compare two lemmas, or subcorpora by a metadata key"),
    "candidates": ("candidates", "list frames that a gold lacks, gold frames never seen, or a treebank's odd uses"),
    "diff": ("comparison", "compare two runs"),
    "report": ("results", "write a run as one HTML page"),
    "serve": ("serve", "read and edit the dictionary in a browser"),
    "cache": ("workspace", "show or clear the corpus store"),
}


_PATH_OPTIONS = ("--corpus", "--gold", "--calibrate")


class _IntermixedParser(argparse.ArgumentParser):
    """Accepts options between a command's positional arguments."""

    _is_parsing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._is_parsing:  # before Python 3.12, the intermixed method calls this one
            return super().parse_known_args(args, namespace)
        self._is_parsing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._is_parsing = False


def _repeat_path_options(argv: Sequence[str]) -> list[str]:
    """After RULES, rewrite a shell-expanded glob, `--corpus a b`, as `--corpus a --corpus b` if `b` exists."""
    expanded_argv = list(argv[:2])
    for argument in argv[2:]:
        if expanded_argv[-2] in _PATH_OPTIONS and not argv[1].startswith("-") and os.path.lexists(argument):
            expanded_argv.append(expanded_argv[-2])
        expanded_argv.append(argument)
    return expanded_argv


def build_parser(loaded_commands: Collection[str]) -> argparse.ArgumentParser:
    """Return the parser of all commands, with arguments defined only for `loaded_commands`."""
    parser = argparse.ArgumentParser(
        prog="valdsl", description="Learn a valence dictionary from a corpus.", epilog="example: valdsl run g2"
    )
    parser.add_argument("--version", action="version", version=f"valdsl {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=_IntermixedParser)
    for name, (module_name, description) in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=description, description=description, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name in loaded_commands:
            command = import_module(f"valdsl.cli.{module_name}").COMMANDS[name]
            command.add_arguments(subparser)
            subparser.epilog = "examples:\n" + "\n".join(f"  {example}" for example in command.examples)
            subparser.set_defaults(execute=command.execute)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Execute the command in `argv`, and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    try:
        args = build_parser(argv[:1]).parse_args(_repeat_path_options(argv))
        status: int = args.execute(args) or 0
        sys.stdout.flush()
    except ValdslError as error:
        return _report_error(str(error), error.exit_status)
    except KeyboardInterrupt as interrupt:
        return _report_error(str(interrupt) or "interrupted", 130)
    except BrokenPipeError:  # the reader exited early, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _report_error(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    return status


def script() -> int:
    """The process entry point: `main`, with process-wide settings that a library call must not change."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle OpenBLAS threads busy-wait and consume CPU time
    configure_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # files and pipes get UTF-8, and a terminal keeps its encoding
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    status = main()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the work is done; Ctrl-C could only add a traceback
    gc.freeze()  # skips the garbage collection at exit
    return status


def _report_error(message: str, status: int) -> int:
    print_message(f"valdsl: {message}")
    return status
