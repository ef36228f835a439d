"""List what deserves a lexicographer's attention in a run. A limit of None means no limit."""

from valdsl.api.results import Results
from valdsl.queries.candidates import Candidates, find_candidates
from valdsl.queries.odd_uses import OddUses, find_odd_uses


def candidates(
    results: Results, *, gold: str | None = None, limit: int | None = None, examples: int = 2
) -> list[Candidates]:
    """Return, for each gold, the accepted frames that it lacks and its unobserved frames, best candidates first."""
    return find_candidates(results.file, results.run, gold, limit, examples)


def odd_uses(results: Results, *, limit: int | None = None) -> OddUses:
    """Return the dependents that contradict their verb's other uses, the oddest first. No gold is needed."""
    return find_odd_uses(results.file, results.run, limit)
