"""List the frames on which a gold dictionary and the corpus disagree."""

from dataclasses import dataclass
from functools import partial

from valdsl.database.results_file import ResultsFile
from valdsl.queries.base import NO_LIMIT, Row, call_concurrently, list_golds, run_query
from valdsl.queries.examples import Example, find_examples
from valdsl.util.errors import DataError, UsageError


@dataclass(frozen=True)
class Missing:
    """A frame of the lexicon that the gold lacks."""

    verb: str
    frame: str
    count: float
    score: float | None
    decided_by: str
    verb_listed: bool
    examples: list[Example]


@dataclass(frozen=True)
class Unseen:
    """A gold frame that no observation fills."""

    verb: str
    frame: str
    verb_count: float
    observable: bool  # the rules fill each of its positions with some verb
    nearest: str | None  # the verb's observed frame that fills most of them, which the examples show
    nearest_count: float
    examples: list[Example]


@dataclass(frozen=True)
class Candidates:
    gold: str
    missing: list[Missing]
    unseen: list[Unseen]
    missing_total: int
    unseen_total: int


def find_candidates(
    file: ResultsFile, run: str, gold: str | None, limit: int | None, example_count: int
) -> list[Candidates]:
    golds = list_golds(file, run)
    if not golds:
        raise DataError(f"run `{run}` has no gold to compare with; give `valdsl run` a --gold", file.path)
    if gold is not None and gold not in golds:
        raise UsageError(f"run `{run}` has no gold `{gold}`, only {', '.join(golds)}")
    return [_load_candidates(file, run, name, limit, example_count) for name in golds if gold in (None, name)]


def _load_candidates(file: ResultsFile, run: str, gold: str, limit: int | None, example_count: int) -> Candidates:
    load_rows = partial(run_query, run=run, gold=gold, limit=limit or NO_LIMIT)
    missing, unseen = call_concurrently(file, *(partial(load_rows, query_name=name) for name in ("missing", "unseen")))
    totals = _pop_total(missing), _pop_total(unseen)
    pairs = [(row["verb"], row["frame"]) for row in missing] + [(row["verb"], row["nearest"]) for row in unseen]
    examples_by_pair = find_examples(file, run, {pair: example_count for pair in pairs if pair[1]})
    return Candidates(
        gold,
        [Missing(**row, examples=examples_by_pair[row["verb"], row["frame"]]) for row in missing],
        [Unseen(**row, examples=examples_by_pair[row["verb"], row["nearest"]]) for row in unseen],
        *totals,
    )


def _pop_total(rows: list[Row]) -> int:
    return int(max([row.pop("total") for row in rows], default=0))
