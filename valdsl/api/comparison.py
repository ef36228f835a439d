"""Compare lemmas, subcorpora or runs. A limit of None means no limit."""

from valdsl.api.results import Results
from valdsl.queries.comparison import Comparison, compare_groups, find_metadata_key
from valdsl.queries.differences import Difference, compare_runs
from valdsl.queries.lookup import find_verb
from valdsl.util.errors import UsageError


def compare_lemmas(results: Results, first: str, second: str, *, limit: int | None = None) -> Comparison:
    """Compare the labels, frames and fillers of two lemmas. `limit` applies to each kind of row."""
    lemmas = [find_verb(results.file, results.run, lemma).verb for lemma in (first, second)]
    if lemmas[0] == lemmas[1]:
        raise UsageError(f"both lemmas are `{lemmas[0]}`; name two different ones")
    return compare_groups(results.file, results.run, None, lemmas, limit)


def compare_subcorpora(results: Results, key: str, lemma: str | None = None, *, limit: int | None = None) -> Comparison:
    """Compare the documents by their value of the metadata `key`, in the uses of `lemma` or of all lemmas."""
    lemmas = None if lemma is None else [find_verb(results.file, results.run, lemma).verb]
    return compare_groups(results.file, results.run, find_metadata_key(results.file, results.run, key), lemmas, limit)


def diff(results: Results, before: str, *, limit: int | None = 10, seed: int = 1) -> Difference:
    """Compare the run `before`, in the same file, with this run. `limit` applies to cues and contrasts."""
    return compare_runs(results.file, before, results.run, limit, seed)
