"""The commands `init` and `cache`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import valdsl
from valdsl.cli.options import Command
from valdsl.cli.output import print_table, print_text
from valdsl.dsl.loader import list_shipped_rules
from valdsl.util.text import print_message


def _add_init_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", type=Path, default=Path(), metavar="DIRECTORY", help="default: the current one"
    )
    parser.add_argument(
        "--from",
        dest="template",
        choices=list_shipped_rules(),
        default="g2",
        help="the rule file to copy (default: g2)",
    )


def _execute_init(args: Namespace) -> None:
    paths = valdsl.init_project(args.directory, template=args.template)
    for path in paths:
        print_text(f"wrote {path}")
    print_text(f"\nEdit them, then: valdsl check {paths[0]}; valdsl run {paths[0]}")


def _add_cache_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["show", "clear"], help="default: show")
    parser.add_argument("--clear", action="store_true", help="empty the store; corpora are imported again when used")


def _execute_cache(args: Namespace) -> None:
    should_clear = args.clear or args.action == "clear"
    info = valdsl.clear_cache() if should_clear else valdsl.get_cache_info()
    size = f"{info.byte_count / 1e6:,.1f} MB"
    if should_clear:
        print_message(f"freed {size} in {info.directory}")
    else:
        print_table(["corpus", "documents", "tokens"], info.corpora, f"{info.directory}: {size}")


COMMANDS = {
    "init": Command(_add_init_arguments, _execute_init, ["valdsl init", "valdsl init my-grammar --from polish"]),
    "cache": Command(_add_cache_arguments, _execute_cache, ["valdsl cache", "valdsl cache --clear"]),
}
