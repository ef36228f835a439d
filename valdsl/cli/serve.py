"""The command `serve`."""

from argparse import ArgumentParser, Namespace

import valdsl
from valdsl.cli.options import Command, add_db_option
from valdsl.util.text import print_message


def _add_serve_arguments(parser: ArgumentParser) -> None:
    add_db_option(parser)
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the port on 127.0.0.1 (default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the URL")


def _print_url(url: str) -> None:
    print(url, flush=True)
    print_message("The editor is at this URL until you press Ctrl-C.")


def _execute_serve(args: Namespace) -> None:
    valdsl.serve(args.db, port=args.port, browser=not args.no_browser, on_start=_print_url)


COMMANDS = {
    "serve": Command(
        _add_serve_arguments,
        _execute_serve,
        ["valdsl serve", "valdsl serve --db polish.duckdb --port 8000 --no-browser"],
    ),
}
