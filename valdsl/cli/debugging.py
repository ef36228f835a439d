"""The commands that debug a rule file: `check`, `explain` and `find`."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from textwrap import fill
from typing import Any

import valdsl
from valdsl.cli.options import Command, add_corpus_options, add_results_options, add_rule_arguments
from valdsl.cli.output import print_styled_lines, print_table, print_text
from valdsl.cli.progress import ProgressReporter
from valdsl.debugging.trace import Explanation, ReadingTrace, TreeNode
from valdsl.util.text import print_message

_MAX_LISTED_READINGS = 6
_LEFT_CONTEXT_WIDTH = 44
_TREE_COLUMN_WIDTH = 36


def _add_run_corpus_options(parser: ArgumentParser) -> None:
    add_corpus_options(parser, "that of the run, or else the rule file's")
    add_results_options(parser)


def _resolve_corpus(args: Namespace) -> dict[str, Any]:
    """Return the corpus options of the command line. Without `--corpus`, those of the run are their defaults."""
    defaults = {} if args.corpus else valdsl.get_corpus_arguments(args.rules, db=args.db, run=args.run)
    return defaults | {name: value for name in ("corpus", "analyzer", "where") if (value := getattr(args, name))}


def _add_check_arguments(parser: ArgumentParser) -> None:
    add_rule_arguments(parser)
    add_corpus_options(parser)


def _execute_check(args: Namespace) -> int:
    result = valdsl.check(
        args.rules,
        corpus=args.corpus,
        analyzer=args.analyzer,
        where=args.where,
        parameters=dict(args.set),
        skip_bad_files=args.skip_bad_files,
    )
    lines = [f"{name.location}: `{name.definition_type} {name.name}` is never used" for name in result.unused]
    lines += result.warnings
    for test in result.failed:
        lines += [f'{test.location}: test "{test.text}" failed', *(f"    {line}" for line in test.cause.splitlines())]
    skipped_note = (
        f", {result.skipped} skipped (plain sentences need Morfeusz or the rules' analyzer)" if result.skipped else ""
    )
    print_text("\n".join([*lines, f"tests: {result.passed} passed, {len(result.failed)} failed{skipped_note}"]))
    return 1 if result.failed else 0


def _add_explain_arguments(parser: ArgumentParser) -> None:
    add_rule_arguments(parser)
    parser.add_argument("sentence", nargs="?", metavar="SENTENCE", help="plain words, or form/lemma/tag for each")
    parser.add_argument("--at", metavar="PLACE", help="a sentence of the corpus, as DOCUMENT:SENTENCE")
    parser.add_argument("--rule", metavar="NAME", help="report why this rule, or NAME:LINE, does not match")
    parser.add_argument("--all-readings", action="store_true", help="do not truncate long lists of readings")
    _add_run_corpus_options(parser)


def _execute_explain(args: Namespace) -> None:
    with ProgressReporter() as reporter:
        explanations = valdsl.explain(
            args.rules,
            args.sentence,
            at=args.at,
            **(_resolve_corpus(args) if args.at else {"analyzer": args.analyzer}),
            rule=args.rule,
            parameters=dict(args.set),
            skip_bad_files=args.skip_bad_files,
            reporter=reporter,
        )
    for explanation in explanations:
        reading_limit = None if args.all_readings else _MAX_LISTED_READINGS
        if explanation.tree:
            _print_tree(explanation, explanation.tree, reading_limit)
        else:
            _print_readings(explanation, reading_limit)
        for tag in explanation.stray_tags:
            print_text(f"`{tag}` is not in the rules' tagset")
        for message in explanation.corpus_errors:
            print_text(f"A run would stop, because {message}")
        if explanation.matches or not explanation.tree:
            _print_matches(explanation)
        if explanation.tree:
            _print_tree_clauses(explanation)
        else:
            _print_clauses(explanation)
        _print_failures(explanation)
        print_text()


def _print_readings(explanation: Explanation, limit: int | None) -> None:
    rows = []
    for number, (form, readings) in enumerate(zip(explanation.forms, explanation.readings, strict=True), 1):
        retained = [reading for reading in readings if reading.survives]
        pruned = [reading for reading in readings if not reading.survives]
        rows.append((number, form, _format_readings(retained, limit), _format_readings(pruned, limit)))
    print_table(["", "token", "kept", "pruned"], rows, "Readings (* is the tagger's)")


def _print_tree(explanation: Explanation, tree: list[TreeNode], limit: int | None) -> None:
    rows = []
    for index, (form, readings, node) in enumerate(zip(explanation.forms, explanation.readings, tree, strict=True)):
        links = " ".join(name if target == index else f"{name}={target + 1}" for name, target in node.links.items())
        retained = _format_readings([reading for reading in readings if reading.survives], limit)
        reading_lines = (fill(line.replace("|", " "), _TREE_COLUMN_WIDTH) for line in retained.splitlines())
        rows.append(
            (index + 1, form, node.head, node.relation, "\n".join(reading_lines), fill(links, _TREE_COLUMN_WIDTH))
        )
    print_table(["", "token", "head", "relation", "reading", "links and marks"], rows, "Tree")


def _print_tree_clauses(explanation: Explanation) -> None:
    def format_token(index: int | None) -> str:
        return "" if index is None else f"{index + 1} {explanation.forms[index]}"

    rows = []
    for clause in explanation.clauses:
        dependents = [
            f"{'implied' if dependent.token == clause.verb else format_token(dependent.token)}: {dependent.label}"
            + (f" ({dependent.note})" if dependent.note else "")
            for dependent in clause.dependents
        ]
        rows.append((format_token(clause.verb), clause.verdict, "\n".join(dependents)))
    print_text()
    print_table(["verb", "cue", "dependents"], rows, "Clauses")


def _format_readings(readings: list[ReadingTrace], limit: int | None) -> str:
    listed_readings = sorted(readings, key=lambda reading: not reading.chosen)[:limit]
    lines = [f"{reading.base} {reading.tag}{' *' * reading.chosen}" for reading in listed_readings]
    if omitted_count := len(readings) - len(listed_readings):
        lines.append(f"and {omitted_count} more")
    return "\n".join(lines)


def _print_matches(explanation: Explanation) -> None:
    match_rows = [
        (match.rule.name, explanation.join_forms(match.first, match.last), match.rule.location.short_text)
        for match in explanation.matches
    ]
    print_text()
    print_table(["rule", "words", "defined at"], match_rows, "Matches, in order")


def _print_clauses(explanation: Explanation) -> None:
    print_text(f"\n{explanation.bracketed}\n")
    clause_rows = [
        (explanation.join_forms(clause.first, clause.last), clause.verdict) for clause in explanation.clauses
    ]
    print_table(["clause", "cue"], clause_rows, "Clauses")


def _print_failures(explanation: Explanation) -> None:
    for rule in dict.fromkeys(failure.rule for failure in explanation.failures):
        failures = [failure for failure in explanation.failures if failure.rule == rule]
        partial_matches = [failure for failure in failures if failure.matched_item_count]
        rows = [
            (f"{failure.start + 1} {explanation.forms[failure.start]}", failure.reason)
            for failure in partial_matches or failures
        ]
        print_text()
        print_table(["from", "why not"], rows, f"Where {rule.name} ({rule.location.short_text}) does not match")


def _add_find_arguments(parser: ArgumentParser) -> None:
    add_rule_arguments(parser)
    parser.add_argument("pattern", nargs="?", metavar="PATTERN", help="as in a rule, with any context and agreement")
    parser.add_argument("--rule", metavar="NAME", help="list this rule's matches; NAME:LINE selects one of several")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="lines at most; 0 for all (default: 20)")
    _add_run_corpus_options(parser)


def _execute_find(args: Namespace) -> None:
    with ProgressReporter() as reporter:
        lines = valdsl.find(
            args.rules,
            args.pattern,
            rule=args.rule,
            **_resolve_corpus(args),
            parameters=dict(args.set),
            skip_bad_files=args.skip_bad_files,
            reporter=reporter,
        )
    match_count = 0
    for line in islice(lines, args.limit if args.limit > 0 else None):
        left_context = line.left[-_LEFT_CONTEXT_WIDTH:].rjust(_LEFT_CONTEXT_WIDTH)
        print_styled_lines(
            [[(left_context, ""), (f"[{line.match}]", "bold"), (line.right, ""), (f"  {line.place}", "dim")]]
        )
        match_count += 1
    is_truncated = next(lines, None) is not None
    print_message(
        f"The first {match_count} matches; --limit shows more." if is_truncated else f"Matches: {match_count:,}"
    )


COMMANDS = {
    "check": Command(
        _add_check_arguments, _execute_check, ["valdsl check g2", "valdsl check my.vrules --set word_class=chosen"]
    ),
    "explain": Command(
        _add_explain_arguments,
        _execute_explain,
        [
            'valdsl explain g2 "Dziewczyna dała chłopcu drewnianą łyżkę."',
            'valdsl explain g2 "drewniany łyżkę" --rule NP',
            "valdsl explain my.vrules --at novel/morph.xml:120",
        ],
    ),
    "find": Command(
        _add_find_arguments,
        _execute_find,
        [
            "valdsl find g2 --rule PP",
            """valdsl find g2 '[base = "dać"] []{0,2} [case = dat]'""",
            "valdsl find g2 'V[has negation] NP[case = gen]' --limit 100",
        ],
    ),
}
