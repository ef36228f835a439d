"""The commands that set two things side by side: `compare` and `diff`."""

from argparse import ArgumentParser, Namespace

import valdsl
from valdsl.cli.options import (
    Command,
    add_db_option,
    add_format_option,
    add_limit_options,
    add_results_options,
)
from valdsl.cli.output import print_json
from valdsl.cli.sections import (
    format_count_cell,
    format_number,
    format_sentence,
    format_truncation,
    print_heading,
    print_section,
)
from valdsl.queries.comparison import Comparison
from valdsl.queries.differences import Difference, FrameChange
from valdsl.util.errors import UsageError
from valdsl.util.text import format_quantity

_MAX_GROUP_COLUMNS = 6
_COMPARISON_TITLES = {
    "verb": "Lemmas, as shares of all uses",
    "label": "Labels, as shares of the uses",
    "frame": "Frames, as shares of the uses",
    "filler": "Fillers, as shares of the uses",
    "pair": "Lemmas that are used most differently: a frame's share of the lemma",
}
# Keyed by whether a contrast has a verb, and whether it has a frame.
_CONTRAST_TITLES = {
    (False, True): "Frames that differ most, as shares of all observations",
    (True, False): "Verbs that differ most, as shares of all observations",
    (True, True): "Verbs that are used most differently: a frame's share of the verb",
}


def _add_compare_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("lemmas", nargs="*", metavar="LEMMA", help="two lemmas, or at most one with --by")
    parser.add_argument("--by", metavar="KEY", help="compare the values of this key of the documents' metadata")
    add_limit_options(parser, "rows in each list", 10)
    add_format_option(parser)
    add_results_options(parser)


def _execute_compare(args: Namespace) -> None:
    if args.by is None and len(args.lemmas) != 2:
        raise UsageError("name two lemmas, or a metadata key with --by; quote a lemma of several words")
    lemma = args.lemmas[0] if args.by is None else " ".join(args.lemmas) or None
    with valdsl.open_results(args.db, args.run, lemma=lemma) as results:
        if args.by is None:
            comparison = valdsl.compare_lemmas(results, *args.lemmas, limit=args.limit)
        else:
            comparison = valdsl.compare_subcorpora(results, args.by, lemma, limit=args.limit)
    if args.format == "json":
        print_json(comparison, run=results.run)
    else:
        _print_comparison(comparison, results.run)


def _print_comparison(comparison: Comparison, run: str) -> None:
    groups = comparison.groups[:_MAX_GROUP_COLUMNS]
    subject = f"{comparison.lemma or 'All lemmas'} by {comparison.key}" if comparison.key else "Two lemmas"
    sizes = ", ".join(f"{group.name} ({format_quantity(group.count, 'use')})" for group in groups)
    hidden_count = len(comparison.groups) - len(groups)
    print_heading(f"{subject} in run {run}: {sizes}" + f", and {hidden_count:,} more" * bool(hidden_count))
    group_columns = [column for group in groups for column in (group.name, "share")]
    for kind, title in _COMPARISON_TITLES.items():
        rows = [
            [
                row.name,
                *(
                    cell
                    for count, share in zip(row.counts[: len(groups)], row.shares, strict=False)
                    for cell in (format_count_cell(count), format_number(share, ".1%"))
                ),
                format_number(row.g2, ",.1f"),
                "<0.001" if row.p_value < 0.001 else f"{row.p_value:.3f}",
                row.favoured or "",
            ]
            for row in comparison.rows
            if row.kind == kind
        ]
        if rows:
            print_section(title, [kind, *group_columns, "G²", "p", "commoner in"], rows)


def _add_diff_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="RUN", help="the run before the change")
    parser.add_argument("after", metavar="RUN", help="the run after it")
    add_limit_options(parser, "rows in each list", 10)
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="for the bootstrap (default: %(default)s)")
    add_db_option(parser)


def _execute_diff(args: Namespace) -> None:
    with valdsl.open_results(args.db, args.after) as results:
        difference = valdsl.diff(results, args.before, limit=args.limit, seed=args.seed)
    corpora = "one corpus" if difference.same_corpus else "two corpora"
    print_heading(f"From {difference.before} to {difference.after}, on {corpora}")
    _print_f_changes(difference)
    _print_frame_changes("Gained", difference.gained, difference, args.limit)
    _print_frame_changes("Lost", difference.lost, difference, args.limit)
    if difference.same_corpus:
        _print_cue_changes(difference)
    else:
        _print_contrasts(difference)


def _print_f_changes(difference: Difference) -> None:
    rows = [
        [
            change.gold,
            change.measure,
            format_number(change.before, ".2f"),
            format_number(change.after, ".2f"),
            format_number(change.change, "+.2f"),
            f"[{change.low:+.2f}, {change.high:+.2f}]",
            format_count_cell(change.verbs),
            "better" if change.low > 0 else "worse" if change.high < 0 else "",
        ]
        for change in difference.f
    ]
    title = "F, with a paired bootstrap over verbs" if rows else "No F to compare: the runs share no gold."
    columns = ["gold", "measure", difference.before, difference.after, "change", "95% interval", "verbs", ""]
    print_section(title, columns, rows)


def _print_frame_changes(heading: str, changes: list[FrameChange], difference: Difference, limit: int | None) -> None:
    title = f"{heading}: {format_quantity(len(changes), 'frame')}"
    if difference.f and changes:
        title += f", {sum(change.in_gold for change in changes):,} in a gold"
    rows = [
        [change.verb, change.frame, *map(format_count_cell, (change.before, change.after)), "yes" * change.in_gold]
        for change in changes[:limit]
    ]
    columns = ["verb", "frame", f"seen in {difference.before}", f"in {difference.after}", "in a gold"]
    print_section(title + format_truncation(len(rows), len(changes)), columns, rows)


def _print_cue_changes(difference: Difference) -> None:
    rows, details = [], []
    for cue in difference.cues:
        rows.append([cue.before or "no cue", cue.after or "no cue", format_count_cell(cue.similar_count)])
        sentence = format_sentence(cue.segments)
        details.append([[*sentence, (f"  {cue.place}" if sentence else cue.place, "dim")]])
    title = f"Changed: {format_quantity(difference.changed_cues, 'cue')}"
    title += format_truncation(len(rows), difference.changed_cues, "below are of the commonest kinds")
    print_section(title, [difference.before, difference.after, "of this kind"], rows, details)
    if not all(cue.segments for cue in difference.cues):
        print_section("Some sentences are not in the corpus store now; `valdsl explain --at PLACE` reads them again.")


def _print_contrasts(difference: Difference) -> None:
    columns = ["verb", "frame", difference.before, "share", difference.after, "share", "G²"]
    for contrast_type, title in _CONTRAST_TITLES.items():
        rows = [
            [
                contrast.verb or "",
                contrast.frame or "",
                format_count_cell(contrast.before),
                format_number(contrast.share_before / 100, ".2%"),
                format_count_cell(contrast.after),
                format_number(contrast.share_after / 100, ".2%"),
                format_number(contrast.g2, "+,.1f"),
            ]
            for contrast in difference.contrasts
            if (contrast.verb is not None, contrast.frame is not None) == contrast_type
        ]
        print_section(title if rows else f"{title}: none", columns, rows)


COMMANDS = {
    "compare": Command(
        _add_compare_arguments,
        _execute_compare,
        [
            "valdsl compare dać dawać",
            'valdsl compare uczyć "uczyć się"',
            "valdsl compare --by genre",
            "valdsl compare --by year prosić --format json",
        ],
    ),
    "diff": Command(_add_diff_arguments, _execute_diff, ["valdsl diff g1 g2", "valdsl diff sejm novels --limit 30"]),
}
