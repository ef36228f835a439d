"""Reproduce the F figures of the docs as Markdown tables. A table is skipped if its inputs are not given.

fit_weights.py gives the cross-validated figures of `pretrained`.

python benchmarks/accuracy.py --polish XCES --polish-text TEXTS --swidzinski FILE --walenty FILE --verbs FILE...
python benchmarks/accuracy.py --czech TRAIN.conllu.gz --czech-test TEST.conllu.gz --ud DIRECTORY
"""

import argparse
import gzip
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import bootstrap

import valdsl

Row = list[str]

PAPER_CUTOFFS = {"frame_cutoff": 400, "pair_cutoff": 10}
ABLATED_PARAMETERS = (
    "clause_arguments",
    "chains",
    "time_expressions",
    "subject_agreement",
    "noun_attachment",
    "negated_uses",
    "set_phrases",
    "whole_clauses",
    "passives",
    "participles",
)
_VERB_SCORES = """
    select verb, f from verb_evaluation semi join (from cutoffs where cutoff_id = 0)
        using (run, frame_cutoff, pair_cutoff, verb_cutoff)
    where gold = $1 and measure = $2 and coalesce(statistic = $3, selected) order by verb
"""


def run_in_memory(rules: str, corpus: Any, **options: Any) -> valdsl.Results:
    return valdsl.run(rules, corpus, db=":memory:", **options)


def print_table(title: str, header: Row, rows: Iterator[Row]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def format_statistic(samples: tuple[Any, ...], statistic: Callable[..., Any]) -> str:
    """Format the `statistic` of the paired `samples` with its 95% bootstrap interval."""
    result = bootstrap(samples, statistic, n_resamples=2000, paired=True, method="percentile", random_state=1)
    return f"{statistic(*samples):.1f} [{result.confidence_interval.low:.1f}, {result.confidence_interval.high:.1f}]"


def format_mean(scores: Sequence[float]) -> str:
    return format_statistic((scores,), np.mean)


def score_verbs(results: valdsl.Results, gold: Path, measure: str, verbs: Path, statistic: str | None = None) -> str:
    listed_verbs = set(verbs.read_text("utf-8").splitlines())
    rows = results.sql(_VERB_SCORES, gold.stem, measure, statistic).fetchall()
    return format_mean([f for verb, f in rows if verb in listed_verbs])


def score_polish(args: argparse.Namespace) -> Iterator[Row]:
    golds = [args.swidzinski, args.walenty]
    measures = [(args.swidzinski, "frames-np-pp"), (args.swidzinski, "frames"), (args.walenty, "arguments")]
    arguments_first = {"statistic": "arguments_first", "pair_cutoff": 2}
    ablations = ABLATED_PARAMETERS if args.ablations else ()
    experiments: list[tuple[str, str, Path | None, dict[str, Any]]] = [
        ("`polish`, `arguments_first`", "polish", args.polish, {"parameters": arguments_first}),
        ("`polish`", "polish", args.polish, {}),
        ("calibrated on both", "polish", args.polish, {"calibrate": golds}),
        ("`polish` from plain text", "polish", args.polish_text, {}),
        *((f"`{name}=no`", "polish", args.polish, {"parameters": {name: "no"}}) for name in ablations),
    ]
    for name, rules, corpus, options in experiments:
        if corpus:
            with run_in_memory(rules, corpus, gold=golds, **options) as results:
                for verbs in args.verbs:
                    yield [name, verbs.stem, *(score_verbs(results, *measure, verbs) for measure in measures)]


def score_2005_grammars(args: argparse.Namespace) -> Iterator[Row]:
    experiments = [
        ("G1", "g1", args.polish, {}),
        ("G2", "g2", args.polish, {}),
        ("G2, word class chosen", "g2", args.polish, {"word_class": "chosen"}),
        ("G2 from plain text", "g2", args.polish_text, {}),
    ]
    for name, rules, corpus, parameters in experiments:
        if corpus:
            with run_in_memory(rules, corpus, gold=args.swidzinski, parameters=PAPER_CUTOFFS | parameters) as results:
                scoring = (results, args.swidzinski, "frames-np-pp", args.verbs[0])
                yield [name, *(score_verbs(*scoring, statistic) for statistic in ("binomial", "t_test"))]


def score_dictionaries(args: argparse.Namespace) -> Iterator[Row]:
    """Score the `arguments` of each `--dictionary` run, on the lemmas that its corpus has MIN_COUNT times."""
    query = """
        select f from verb_evaluation semi join (from contingency where not negated and n_x >= ?) using (verb)
        where measure = 'arguments' and selected order by verb
    """
    for rules, corpus, gold, min_count in args.dictionary:
        with run_in_memory(rules, corpus, gold=gold) as results:
            scores = [f for (f,) in results.sql(query, int(min_count)).fetchall()]
            yield [f"`{rules}`", str(len(scores)), format_mean(scores)]


def format_treebank_f(results: valdsl.Results, gold: str) -> str:
    """Format the F of the annotating statistic on `gold`, with its 95% bootstrap interval over sentences."""
    query = """
        select 2 * count(*) filter (argument = gold_argument), count(*) + count(argument)
        from treebank_decisions where gold = ? group by regexp_replace(place, ':[^:]*$', '') order by all
    """
    counts = np.array(results.sql(query, gold).fetchall()).T

    def compute_f(numerators: Any, denominators: Any, axis: int = -1) -> Any:
        return 100 * numerators.sum(axis) / denominators.sum(axis)

    return format_statistic(tuple(counts), compute_f)


def split_treebank(path: Path, output_directory: Path) -> list[Path]:
    """Write the first and the second half of the sentences of a gzipped CoNLL-U file."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        sentences = file.read().strip().split("\n\n")
    middle = len(sentences) // 2
    halves = {output_directory / "first": sentences[:middle], output_directory / "second": sentences[middle:]}
    for half_path, half in halves.items():
        half_path.write_text("\n\n".join(half) + "\n\n", "utf-8")
    return list(halves)


def score_czech(args: argparse.Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory:
        halves = split_treebank(args.czech_test, Path(directory))
        for rules in ("czech-2000", "czech"):
            with run_in_memory(rules, args.czech, gold=halves) as results:
                query = "select statistic, gold, selected, f, precision, recall, unknown from treebank_evaluation"
                for statistic, half, is_selected, *figures in results.sql(query).fetchall():
                    f, *cells = (f"{figure:.1f}" for figure in figures)
                    yield [
                        f"`{rules}`, {statistic}",
                        half,
                        format_treebank_f(results, half) if is_selected else f,
                        *cells,
                    ]


def score_ud(args: argparse.Namespace) -> Iterator[Row]:
    """Learn from all files of a language, and score on each that marks `obl:arg`."""
    query = """
        select gold, any_value(dependents), max(f) filter (statistic = 'baseline 1')
        from treebank_evaluation group by gold order by gold
    """
    for _, group in groupby(sorted(args.ud.glob("*.conllu*")), lambda path: path.name.partition("_")[0]):
        paths = list(group)
        with run_in_memory("ud", paths, gold=paths) as results:
            for name, oblique_count, baseline in results.sql(query).fetchall():
                yield [name, f"{oblique_count:,}", f"{baseline:.1f}", format_treebank_f(results, name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option, description in {
        "--polish": "a tagged Polish corpus",
        "--polish-text": "the same corpus as plain text",
        "--swidzinski": "Świdziński's dictionary",
        "--walenty": "Walenty",
        "--czech": "Prague-style trees to learn from",
        "--czech-test": "gzipped Prague-style trees with Arg=Yes and Arg=No",
        "--ud": "a directory of UD treebanks, named as in the UD release",
    }.items():
        parser.add_argument(option, type=Path, metavar="PATH", help=description)
    parser.add_argument("--verbs", type=Path, nargs="+", metavar="FILE", help="lists of Polish verbs to score")
    parser.add_argument("--ablations", action="store_true", help="also switch off each part of the Polish grammar")
    metavar = ("RULES", "CORPUS", "GOLD", "MIN_COUNT")
    parser.add_argument("--dictionary", nargs=4, action="append", metavar=metavar, help="another run to score")
    args = parser.parse_args()
    if args.dictionary:
        print_table("Other dictionaries", ["", "lemmas", "arguments"], score_dictionaries(args))
    if args.swidzinski and args.walenty and args.verbs:
        print_table("Polish", ["", "verbs", "frames-np-pp", "frames", "arguments"], score_polish(args))
        print_table("The 2005 grammars", ["", "binomial", "t test"], score_2005_grammars(args))
    if args.czech and args.czech_test:
        print_table("Czech arguments", ["", "half", "F", "precision", "recall", "% unknown"], score_czech(args))
    if args.ud:
        print_table("Universal Dependencies", ["file", "obliques", "all adjuncts", "`ud`"], score_ud(args))


if __name__ == "__main__":
    main()
