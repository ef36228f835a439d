"""The commands that print or write a results file's data: `sql`, `export`, `tables`, `agreement`, `hits`, `report`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import astuple
from functools import partial
from itertools import chain
from pathlib import Path

import valdsl
from valdsl.api.results import Rows
from valdsl.api.summaries import MEASURES
from valdsl.cli.options import Command, add_db_option, add_output_options, add_results_options
from valdsl.cli.output import get_stdout, print_query_rows, print_table, print_text
from valdsl.evaluation.f_tables import Table
from valdsl.queries.export import FORMATS
from valdsl.util.row_formats import write_rows
from valdsl.util.text import print_message

_DEFAULT_REPORT_PATH = Path("report.html")


def _add_sql_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="DuckDB SQL; `-` reads stdin")
    add_db_option(parser)
    parser.add_argument("--run", metavar="RUN", help="see only this run's rows (default: those of all runs)")
    parser.add_argument("--format", choices=("table", "tsv", "csv", "json"), default="table")
    parser.add_argument("--write", action="store_true", help="let the query change the results file")


def _execute_sql(args: Namespace) -> None:
    query = sys.stdin.read() if args.query == "-" else args.query
    valdsl.execute_sql(
        query, db=args.db, run=args.run, write=args.write, on_batches=partial(_print_batches, args.format)
    )


def _print_batches(format: str, columns: list[str], batches: Iterator[Rows]) -> None:
    if format == "table":
        for batch in batches:  # each batch has its own column widths, which bounds memory
            print_query_rows(columns, batch)
    else:
        write_rows(get_stdout(), format, columns, chain.from_iterable(batches))


def _add_export_arguments(parser: ArgumentParser) -> None:
    add_results_options(parser)
    parser.add_argument(
        "--format", choices=FORMATS, help="default: the output file's extension (tei for .xml), or else tsv"
    )
    add_output_options(parser)


def _execute_export(args: Namespace) -> None:
    with valdsl.open_results(args.db, args.run) as results:
        valdsl.export_lexicon(results, args.output or get_stdout(), format=args.format, force=args.force)


def _add_tables_arguments(parser: ArgumentParser) -> None:
    add_db_option(parser)
    parser.add_argument("--measure", choices=MEASURES, default=MEASURES[0], help="default: %(default)s, the paper's")


def _execute_tables(args: Namespace) -> None:
    with valdsl.open_results(args.db) as results:
        tables = valdsl.compute_f_tables(results, measure=args.measure)
    for cutoff, table in tables.items():
        print_text(f"F ({args.measure}) at {cutoff}; * marks a column's best")
        _print_f_table(table)
        print_text()


def _print_f_table(table: Table) -> None:
    columns = sorted({column for scores in table.values() for column in scores})
    best_scores = {column: max(scores.get(column) or 0 for scores in table.values()) for column in columns}
    rows = [
        ["corpus", *(column.corpus for column in columns)],
        ["grammar", *(column.grammar for column in columns)],
        ["cutoffs", *(_format_cutoffs(*column.cutoffs) for column in columns)],
    ]
    for statistic, scores in table.items():
        rows.append([statistic, *(_format_f(scores.get(column), best_scores[column]) for column in columns)])
    print_query_rows(["gold", *(column.gold for column in columns)], rows)


def _format_f(f: float | None, best_f: float) -> str:
    return "" if f is None else f"{f:5.2f}{'*' if f == best_f else ''}"


def _format_cutoffs(frame: int, pair: int, verb: int) -> str:
    return f"<{frame},{pair},{verb}>" if verb else f"<{frame},{pair}>"


def _execute_agreement(args: Namespace) -> None:
    with valdsl.open_results(args.db, args.run) as results:
        scores = valdsl.compute_agreement(results)
    print_query_rows(["scored", "gold", "measure", "precision", "recall", "f", "verbs"], map(astuple, scores))


def _add_hits_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dead", action="store_true", help="list only the rules that never matched")
    add_results_options(parser)


def _execute_hits(args: Namespace) -> None:
    with valdsl.open_results(args.db, args.run) as results:
        all_rules = valdsl.count_rule_hits(results)
    dead_rules = [hits for hits in all_rules if not hits.hit_count]
    rows = [
        (hits.hit_count, "" if hits.hit_count else "dead", f"{Path(hits.file).name}:{hits.line}", hits.rule)
        for hits in (dead_rules if args.dead else all_rules)
    ]
    title = f"Run {results.run}: {len(dead_rules)} of {len(all_rules)} rules and cue lines never matched"
    print_table(["hits", "", "defined at", "rule"], rows, title)


def _add_report_arguments(parser: ArgumentParser) -> None:
    add_output_options(parser, f"default: {_DEFAULT_REPORT_PATH}")
    add_results_options(parser)


def _execute_report(args: Namespace) -> None:
    output_path: Path = args.output or _DEFAULT_REPORT_PATH
    with valdsl.open_results(args.db, args.run) as results:
        page = valdsl.report(results, output_path, force=args.force)
    print_message(f"wrote {output_path} ({len(page) / 1e3:,.0f} kB); open it in a browser")


COMMANDS = {
    "sql": Command(
        _add_sql_arguments,
        _execute_sql,
        [
            'valdsl sql "from evaluation"',
            "valdsl sql \"select frame, count from lexicon where verb = 'dać'\" --format tsv",
            'valdsl sql --write "create view mine as from lexicon where count > 100"',
        ],
    ),
    "export": Command(
        _add_export_arguments,
        _execute_export,
        [
            "valdsl export -o lexicon.tsv",
            "valdsl export --run g2 --format walenty -o lexicon.txt",
            "valdsl export -o entries.xml",
        ],
    ),
    "tables": Command(_add_tables_arguments, _execute_tables, ["valdsl tables", "valdsl tables --measure arguments"]),
    "agreement": Command(add_results_options, _execute_agreement, ["valdsl agreement", "valdsl agreement --run g2"]),
    "hits": Command(_add_hits_arguments, _execute_hits, ["valdsl hits", "valdsl hits --run g1 --dead"]),
    "report": Command(_add_report_arguments, _execute_report, ["valdsl report", "valdsl report --run g2 -o g2.html"]),
}
