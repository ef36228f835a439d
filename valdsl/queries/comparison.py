"""Compare lemmas or subcorpora by the likelihood ratio."""

import math
from dataclasses import dataclass

from valdsl.database.results_file import ResultsFile
from valdsl.queries.base import NO_LIMIT, Row, run_query
from valdsl.util.errors import DataError, UsageError

_METADATA_KEYS_QUERY = "select distinct unnest(map_keys(metadata)) from documents where run = ? order by 1"


@dataclass(frozen=True)
class Group:
    name: str  # a lemma, or a value of the metadata key
    count: float  # its affirmative uses


@dataclass(frozen=True)
class ComparisonRow:
    kind: str  # "frame", "label" or "filler"; across all lemmas, "verb" and "pair" (a verb's frame) replace "filler"
    name: str
    counts: list[float]  # one for each group, as are `shares`
    shares: list[float]
    g2: float  # of the group `favoured` against all the others
    p_value: float  # of `g2`, with one degree of freedom and no correction for multiple tests
    favoured: str | None


@dataclass(frozen=True)
class Comparison:
    key: str | None  # None if the groups are lemmas
    lemma: str | None  # the lemma that a comparison by `key` is restricted to
    groups: list[Group]
    rows: list[ComparisonRow]  # by kind, and then the most significant first


def find_metadata_key(file: ResultsFile, run: str, query: str) -> str:
    keys = [key for (key,) in file.fetch_rows(_METADATA_KEYS_QUERY, run)]
    if matches := [key for key in keys if key == query] or [key for key in keys if key.casefold() == query.casefold()]:
        return str(matches[0])
    known_keys = f", only {', '.join(keys)}" if keys else ", nor any other"
    raise UsageError(f"the documents of run `{run}` have no metadata key `{query}`{known_keys}")


def compare_groups(
    file: ResultsFile, run: str, key: str | None, lemmas: list[str] | None, limit: int | None
) -> Comparison:
    """Compare `lemmas` with each other if `key` is None, and otherwise the values of `key` in their uses."""
    rows = run_query(file, "comparison", run=run, key=key, verbs=lemmas, limit=limit or NO_LIMIT)
    sizes = {row["name"]: row["g2"] for row in rows if row["kind"] == "group"}
    lemma = lemmas[0] if key is not None and lemmas else None
    if key is None:
        if unobserved := [name for name in lemmas or () if name not in sizes]:
            raise DataError(f"run `{run}` has no affirmative use of `{unobserved[0]}` to compare", file.path)
        sizes = {name: sizes[name] for name in lemmas or ()}
    elif len(sizes) < 2:
        values = f"only the value `{next(iter(sizes))}`" if sizes else "no value"
        uses = f"the uses of `{lemma}`" if lemma else "the uses"
        raise DataError(f"{uses} in run `{run}` have {values} of `{key}`, so there is nothing to compare", file.path)
    groups = [Group(*item) for item in sizes.items()]
    return Comparison(key, lemma, groups, [_build_row(row, groups) for row in rows if row["kind"] != "group"])


def _build_row(row: Row, groups: list[Group]) -> ComparisonRow:
    cells = {cell["group_name"]: cell for cell in row.pop("cells")}
    counts, shares = (
        [cells[group.name][field] if group.name in cells else 0.0 for group in groups] for field in ("count", "share")
    )
    return ComparisonRow(**row, counts=counts, shares=shares, p_value=math.erfc(math.sqrt(row["g2"] / 2)))
