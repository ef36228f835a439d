"""The `candidates` command."""

from argparse import ArgumentParser, Namespace

import valdsl
from valdsl.cli.options import (
    Command,
    add_example_options,
    add_limit_options,
    add_results_options,
)
from valdsl.cli.sections import (
    format_count_cell,
    format_examples,
    format_score,
    format_sentence,
    format_truncation,
    print_heading,
    print_section,
)
from valdsl.queries.base import list_golds
from valdsl.queries.candidates import Candidates
from valdsl.queries.odd_uses import OddUses
from valdsl.util.text import format_count, format_quantity


def _add_candidates_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--only",
        choices=["missing", "unseen", "odd"],
        help="frames that the gold lacks, its unseen ones, or odd uses (the default without a gold)",
    )
    parser.add_argument("--gold", metavar="NAME", help="one of the run's golds (default: each in turn)")
    add_limit_options(parser, "frames in each list", 15)
    add_example_options(parser, 1)
    add_results_options(parser)


def _execute_candidates(args: Namespace) -> None:
    with valdsl.open_results(args.db, args.run) as results:
        if args.only == "odd" or not (args.only or args.gold or list_golds(results.file, results.run)):
            _print_odd_uses(valdsl.odd_uses(results, limit=args.limit), results.run)
            return
        candidates_by_gold = valdsl.candidates(results, gold=args.gold, limit=args.limit, examples=args.examples)
    print_heading(f"Candidates from run {results.run}")
    for candidates in candidates_by_gold:
        if args.only != "unseen":
            _print_missing_frames(candidates, args.places)
        if args.only != "missing":
            _print_unseen_frames(candidates, args.places)


def _print_odd_uses(odd_uses: OddUses, run: str) -> None:
    print_heading(f"Candidates from run {run}")
    title = f"Likely annotation errors: {format_quantity(odd_uses.total, 'odd use')}"
    print_section(
        title + format_truncation(len(odd_uses.uses), odd_uses.total, "oddest"),
        ["verb", "label", "head", "reason", "count", "against", "place"],
        [
            [
                use.verb,
                use.label,
                use.head,
                use.reason,
                *map(format_count_cell, (use.count, round(use.expected))),
                use.place,
            ]
            for use in odd_uses.uses
        ],
        [[format_sentence(use.segments)] * bool(use.segments) for use in odd_uses.uses],
    )


def _print_missing_frames(candidates: Candidates, show_locations: bool) -> None:
    rows, details = [], []
    for item in candidates.missing:
        notes = ["your decision"] * (item.decided_by == "user") + ["verb not listed"] * (not item.verb_listed)
        rows.append([item.verb, item.frame, format_count_cell(item.count), format_score(item.score), ", ".join(notes)])
        details.append(format_examples(item.examples, item.frame, show_locations))
    title = f"Accepted, and not in {candidates.gold}: {format_quantity(candidates.missing_total, 'frame')}"
    title += format_truncation(len(rows), candidates.missing_total, "best attested")
    print_section(title, ["verb", "frame", "count", "score", "note"], rows, details)


def _print_unseen_frames(candidates: Candidates, show_locations: bool) -> None:
    rows, details = [], []
    for item in candidates.unseen:
        nearest_frame = f"{item.nearest} ({format_count(item.nearest_count)})" if item.nearest else ""
        note = "" if item.observable else "the rules never give one of its labels"
        rows.append([item.verb, item.frame, format_count_cell(item.verb_count), nearest_frame, note])
        details.append(format_examples(item.examples, item.nearest, show_locations))
    title = f"In {candidates.gold}, and never seen: {format_quantity(candidates.unseen_total, 'frame')}"
    title += format_truncation(len(rows), candidates.unseen_total, "of the commonest verbs")
    print_section(title, ["verb", "frame", "verb seen", "nearest frame seen", "note"], rows, details)


COMMANDS = {
    "candidates": Command(
        _add_candidates_arguments,
        _execute_candidates,
        [
            "valdsl candidates",
            "valdsl candidates --only missing --limit 100 --examples 2",
            "valdsl candidates --only odd",
        ],
    ),
}
