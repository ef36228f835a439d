"""List the uses that contradict the rest of the corpus. In a treebank they are likely annotation errors."""

from dataclasses import dataclass

from valdsl.database.results_file import ResultsFile
from valdsl.queries.base import NO_LIMIT, run_query
from valdsl.queries.examples import TextSegments, segment_text
from valdsl.util.errors import DataError

# A pattern that a verb shows more than `max_count` times is a use, not a slip. Adverbs and the like repeat freely, so a
# repetition is odd only for a label that is repeated in less than `max_repeated_rate` of its uses.
_THRESHOLDS = {"max_count": 3, "min_ratio": 5, "max_repeated_rate": 0.02}
_RUN_QUERY = """
    select corpus_fingerprint, exists (from stored_arguments where stored_arguments.set_id = stored_runs.set_id)
    from stored_runs where run = ?
"""


@dataclass(frozen=True)
class OddUse:
    verb: str
    label: str
    head: str  # the dependent's lemma
    reason: str  # "rare label", "repeated label", "marked as argument" or "marked as adjunct"
    count: float  # the verb's uses that are odd in this way
    expected: float  # its uses with the label at other verbs' rate, with it once, or with the opposite mark
    place: str
    segments: TextSegments  # empty if the corpus store does not have the corpus


@dataclass(frozen=True)
class OddUses:
    uses: list[OddUse]
    total: int  # before any limit


def find_odd_uses(file: ResultsFile, run: str, limit: int | None) -> OddUses:
    from valdsl.queries.stored_text import fill_texts  # imports Arrow, which is slow to load

    [(fingerprint, has_dependents)] = file.fetch_rows(_RUN_QUERY, run)
    if not has_dependents:
        raise DataError(
            f"run `{run}` has recorded no dependents to check; give `valdsl run` a --gold to compare its frames with",
            file.path,
        )
    rows = run_query(file, "odd_uses", run=run, limit=limit or NO_LIMIT, **_THRESHOLDS)
    fill_texts(rows, [fingerprint])
    uses = [
        OddUse(
            **{name: row[name] for name in ("verb", "label", "head", "reason", "count", "expected", "place")},
            segments=segment_text(row["text"], row["spans"]) if "text" in row else (),
        )
        for row in rows
    ]
    return OddUses(uses, rows[0]["total"] if rows else 0)
