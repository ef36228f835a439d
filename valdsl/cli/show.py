"""The `show` command."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from itertools import groupby

import valdsl
from valdsl.api.results import Results, load_concurrently
from valdsl.cli.entry_text import print_entry
from valdsl.cli.options import (
    Command,
    add_example_options,
    add_format_option,
    add_limit_options,
    add_results_options,
)
from valdsl.cli.output import print_json, print_styled_lines
from valdsl.cli.sections import (
    format_count_cell,
    format_example,
    format_examples,
    format_number,
    format_score,
    format_truncation,
    print_heading,
    print_section,
)
from valdsl.queries.entries import VerbEntry, Verdict, Verdicts
from valdsl.util.errors import UsageError
from valdsl.util.text import format_count, format_quantity, print_message

_USES_PER_PAGE = 50_000  # bounds memory
_GOLD_STATUS_ORDER = ("learned", "rejected", "never seen", "out of scope")


def _add_show_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("lemma", nargs="*", metavar="LEMMA", help="with its reflexive particle if it has one")
    selectors = parser.add_mutually_exclusive_group()
    selectors.add_argument("--frame", metavar="FRAME", help="labels joined by +, in any order, or `empty`")
    selectors.add_argument("--label", metavar="LABEL", help="all frames that have this label")
    parser.add_argument("--uses", action="store_true", help="list all sentences of LEMMA, or of its --frame or --label")
    parser.add_argument("--filler", metavar="LEMMA", help="list the sentences in which a dependent has this head")
    add_limit_options(parser, "a lemma's idioms, fillers and rejected frames, or a frame's or label's lemmas", 10)
    add_example_options(parser, 2)
    add_format_option(parser)
    add_results_options(parser, "the latest that has LEMMA")


def _execute_show(args: Namespace) -> None:
    lemma = " ".join(args.lemma) if args.lemma else None
    if lemma is None and args.frame is None and args.label is None:
        raise UsageError("name a verb, or a frame with --frame, or a label with --label")
    lists_uses = args.uses or args.filler is not None
    if lists_uses and lemma is None:
        raise UsageError("--uses and --filler list the sentences of a lemma; name one")
    with valdsl.open_results(args.db, args.run, lemma=lemma) as results:
        if lemma is not None and lists_uses:
            _show_uses(results, lemma, args)
        elif lemma is not None:
            _show_lemma(results, lemma, args)
        elif args.label is not None:
            _show_label(results, args)
        else:
            _show_frame(results, args)


def _show_lemma(results: Results, lemma: str, args: Namespace) -> None:
    selector = f"the frame {args.frame}" if args.frame else f"the label {args.label}" if args.label else None
    options = {"frame": args.frame, "label": args.label, "rejected": args.limit, "examples": args.examples}
    loaders: dict[str, Callable[[Results], object]] = {
        "entry": partial(valdsl.load_entry, lemma=lemma, fillers=args.limit, examples=args.examples),
        "frames": partial(valdsl.verb_entry, verb=lemma, **options),
    }
    if selector:
        del loaders["entry"]
    parts = load_concurrently(results, loaders)
    if args.format == "json":
        print_json(*parts.values(), run=results.run)
        return
    if not selector and parts["entry"].schemata:
        print_entry(parts["entry"], args.limit, args.places)
    _print_verb_entry(parts["frames"], results.run, selector, args.places)


def _show_uses(results: Results, lemma: str, args: Namespace) -> None:
    load_page = partial(valdsl.list_uses, results, lemma, frame=args.frame, label=args.label, filler=args.filler)
    page = load_page(limit=None if args.format == "json" else _USES_PER_PAGE)
    if not page.has_corpus:
        print_message("Only stored examples are listed: the corpus is not in the store. `valdsl run` imports it.")
    if args.format == "json":
        print_json(page, run=results.run)
        return
    print_heading(f"{lemma} in run {results.run}: {format_quantity(page.total, 'use')}")
    for offset in range(0, page.total, _USES_PER_PAGE):
        uses = load_page(offset=offset, limit=_USES_PER_PAGE).uses if offset else page.uses
        print_styled_lines(format_example(use, [], args.places) for use in uses)


def _show_label(results: Results, args: Namespace) -> None:
    entry = valdsl.label_entry(results, args.label, limit=args.limit, examples=args.examples)
    if args.format == "json":
        print_json(entry, run=results.run)
        return
    print_heading(f"{entry.label} in run {results.run}: {format_quantity(entry.observed, 'observation')}")
    print_section(
        f"Accepted: {format_quantity(entry.verb_total, 'verb')}{format_truncation(len(entry.verbs), entry.verb_total)}",
        ["verb", "observed", "share", "frames"],
        [
            [item.verb, format_count_cell(item.observed), format_number(item.share, ".1%"), ", ".join(item.frames)]
            for item in entry.verbs
        ],
        [format_examples(item.examples, item.frames[0], args.places) for item in entry.verbs],
    )


def _show_frame(results: Results, args: Namespace) -> None:
    entry = valdsl.frame_entry(results, args.frame, accepted=args.limit, rejected=args.limit, examples=args.examples)
    if args.format == "json":
        print_json(entry, run=results.run)
        return
    print_heading(f"{entry.frame} in run {results.run}: {format_quantity(entry.observed, 'observation')}")
    _print_verdicts(entry.verbs, "verb", args.places)


def _print_verb_entry(entry: VerbEntry, run: str, selector: str | None, show_locations: bool) -> None:
    negated_note = f", and {format_count(entry.negated)} negated, which are counted apart" if entry.negated else ""
    print_heading(f"{entry.verb} in run {run}: {format_quantity(entry.affirmative, 'observation')}{negated_note}")
    if selector is not None and not (entry.frames.accepted or entry.frames.rejected):
        print_section(f"It was never seen with {selector}.")
    _print_verdicts(entry.frames, "frame", show_locations)
    if selector is not None:
        return
    for gold, group in groupby(entry.gold_frames, lambda gold_frame: gold_frame.gold):
        rows = [[item.status, item.frame, ", ".join(item.matches) * (item.matches != [item.frame])] for item in group]
        rows.sort(key=lambda row: _GOLD_STATUS_ORDER.index(row[0]))
        scope = ", none in scope" if rows[0][0] == "out of scope" else " in scope"
        print_section(f"In {gold}: {format_quantity(len(rows), 'frame')}{scope}", ["here", "frame", "matched by"], rows)
    if entry.see_also:
        print_section(f"See also: {', '.join(entry.see_also)}")


def _print_verdicts(verdicts: Verdicts, key_column: str, show_locations: bool) -> None:
    for heading, group, total_count in (
        ("Accepted", verdicts.accepted, verdicts.accepted_total),
        ("Rejected", verdicts.rejected, verdicts.rejected_total),
    ):
        if not group:
            continue
        # A rejected frame's count may have passed to another frame, so only the accepted ones show theirs.
        has_adjusted_counts = any(verdict.accepted and verdict.count != verdict.observed for verdict in group)
        print_section(
            f"{heading}: {format_quantity(total_count, key_column)}{format_truncation(len(group), total_count)}",
            [key_column, "observed", "share", "counted", "score", "threshold", "reason", *group[0].golds],
            [_format_verdict(verdict, key_column, has_adjusted_counts) for verdict in group],
            [format_examples(verdict.examples, verdict.frame, show_locations) for verdict in group],
        )


def _format_verdict(verdict: Verdict, key_column: str, show_adjusted_count: bool) -> list[str]:
    return [
        getattr(verdict, key_column) + " (yours)" * (verdict.decided_by == "user"),
        format_count_cell(verdict.observed),
        format_number(verdict.share, ".1%"),
        format_count_cell(verdict.count) if show_adjusted_count else "",
        format_score(verdict.score),
        format_score(None if verdict.accepted or verdict.score is None else verdict.threshold),
        verdict.reason + (f"; count passed to {verdict.heir}" if verdict.heir else ""),
        *verdict.golds.values(),
    ]


COMMANDS = {
    "show": Command(
        _add_show_arguments,
        _execute_show,
        [
            "valdsl show dać",
            "valdsl show bać się --all --places",
            "valdsl show --frame np/dat+np/acc --examples 0",
            "valdsl show prosić --label pp/o/acc --filler pomoc --uses",
            "valdsl show --label pp/o/acc",
            "valdsl show prosić --format json",
            "valdsl show dać --frame np/dat --examples 2",
        ],
    ),
}
