"""The commands that apply rules to a whole corpus: `run` and `annotate`."""

import io
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

import valdsl
from valdsl.api.inputs import load_rule_file
from valdsl.cli.options import (
    Command,
    add_analyzer_option,
    add_corpus_options,
    add_db_option,
    add_output_options,
    add_paths_option,
    add_rule_arguments,
)
from valdsl.cli.output import get_stdout
from valdsl.cli.progress import ProgressReporter
from valdsl.cli.run_summary import print_summary
from valdsl.dictionaries.decisions import get_default_decisions_path
from valdsl.dsl.grammar import RuleFile
from valdsl.dsl.loader import find_rule_file
from valdsl.util.errors import RuleError, ValdslError
from valdsl.util.text import format_quantity, print_message

_POLL_INTERVAL_SECONDS = 0.2


def _add_run_arguments(parser: ArgumentParser) -> None:
    add_rule_arguments(parser)
    add_corpus_options(parser)
    add_paths_option(parser, "--gold", "a dictionary to evaluate against")
    parser.add_argument("--verbs", type=Path, metavar="FILE", help="evaluate only these verbs, one per line")
    add_paths_option(parser, "--calibrate", "a dictionary on which to train the calibrated model")
    add_db_option(parser)
    parser.add_argument("--name", metavar="RUN", help="the run's name (default: the rule file's)")
    parser.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="import and match on this Dask cluster")
    parser.add_argument("--watch", action="store_true", help="run again whenever a rule file or dictionary is saved")


def _execute_run(args: Namespace) -> None:
    if args.watch:
        _watch_inputs(args)
    else:
        _learn_dictionary(args, args.rules)


def _learn_dictionary(args: Namespace, rules: str | RuleFile) -> None:
    option_names = (
        "gold",
        "verbs",
        "calibrate",
        "db",
        "name",
        "jobs",
        "scheduler",
        "skip_bad_files",
        "analyzer",
        "where",
    )
    options = {name: getattr(args, name) for name in option_names}
    reporter = ProgressReporter()
    try:
        with reporter:
            results = valdsl.run(rules, args.corpus, parameters=dict(args.set), reporter=reporter, **options)
        with results:
            print_summary(results)
        sys.stdout.flush()
    except KeyboardInterrupt:
        if reporter.committed_run is None:
            raise
        raise KeyboardInterrupt(f"stopped after run `{reporter.committed_run}` was saved in {args.db}") from None


def _watch_inputs(args: Namespace) -> None:
    """Run again whenever a rule file or dictionary changes, until Ctrl-C. An error is printed and is not fatal."""
    paths = {find_rule_file(args.rules), *args.gold, *args.calibrate, args.verbs}
    while True:
        mtimes = _get_mtimes(paths)
        try:
            rule_file = load_rule_file(args.rules, dict(args.set))
            settings = rule_file.settings
            paths.update(rule_file.files, settings.golds, settings.calibrate, (settings.verbs, settings.decisions))
            paths.add(get_default_decisions_path(args.db, args.name or rule_file.path.stem))
            _learn_dictionary(args, rule_file)
        except ValdslError as error:
            print_message(f"valdsl: {error}")
            if isinstance(error, RuleError):
                paths.add(Path(error.location.file))
        sys.stdout.flush()
        mtimes = _get_mtimes(paths) | mtimes  # the earlier values win, so a save during the run triggers another
        print_message("Watching for changes; Ctrl-C stops.")
        while _get_mtimes(paths) == mtimes:
            time.sleep(_POLL_INTERVAL_SECONDS)
        time.sleep(_POLL_INTERVAL_SECONDS)  # the editor may still be writing


def _get_mtimes(paths: Iterable[Path | None]) -> dict[Path, int | None]:
    mtimes: dict[Path, int | None] = {}
    for path in filter(None, paths):
        try:
            mtimes[path] = path.stat().st_mtime_ns
        except OSError:  # some editors delete a file while saving it
            mtimes[path] = None
    return mtimes


def _add_annotate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", help="the rule file that made the run, or the name of a shipped one")
    parser.add_argument(
        "treebank", type=Path, metavar="CORPUS", help="a CoNLL file, which is copied, or any other corpus or plain text"
    )
    add_db_option(parser)
    parser.add_argument(
        "--run", metavar="RUN", help="default: the run named like the rule file, or else the latest made with it"
    )
    add_analyzer_option(parser, "the run's")
    add_output_options(parser)


def _execute_annotate(args: Namespace) -> None:
    output = args.output or get_stdout()
    if isinstance(output, io.TextIOWrapper):
        output = output.buffer
    counts = valdsl.annotate(
        args.rules, args.treebank, output, db=args.db, run=args.run, force=args.force, analyzer=args.analyzer
    )
    dependents = f"{format_quantity(counts.arguments, 'argument')} and {format_quantity(counts.adjuncts, 'adjunct')}"
    print_message(f"Marked {dependents}, and gave {format_quantity(counts.verbs, 'verb')} a frame.")


COMMANDS = {
    "run": Command(
        _add_run_arguments,
        _execute_run,
        [
            "valdsl run g2",
            "valdsl run polish --corpus NKJP-PodkorpusMilionowy-1.2.tar.gz --gold walenty.zip",
            "valdsl run my.vrules --set frame_cutoff=400 --set pair_cutoff=10 --name strict",
            "valdsl run ud --corpus texts/ --analyzer spacy:fr_core_news_md --where genre=news",
            "valdsl run my.vrules --watch",
        ],
    ),
    "annotate": Command(
        _add_annotate_arguments,
        _execute_annotate,
        [
            "valdsl annotate czech test.conllu.gz -o annotated.conllu",
            "valdsl annotate polish novel.txt -o novel.conllu",
            "valdsl annotate ud pl_pdb-ud-dev.conllu --run polish > annotated.conllu",
        ],
    ),
}
