"""Comparisons as the charts and lists that page/pages/compare.js draws."""

from valdsl.api.comparison import diff
from valdsl.api.results import Results
from valdsl.queries.base import Row
from valdsl.queries.comparison import Comparison

ROW_COUNT = 15  # of each chart

_MAX_SERIES = 8
_TITLES = {"label": "Labels", "frame": "Frames", "filler": "Fillers", "verb": "Lemmas", "pair": "Frames of a lemma"}


def encode_comparison(comparison: Comparison) -> Row:
    """Return a chart for each kind of row, with the `_MAX_SERIES` largest groups."""
    groups = comparison.groups
    indices = sorted(sorted(range(len(groups)), key=lambda index: -groups[index].count)[:_MAX_SERIES])
    suffix = f" (the {_MAX_SERIES} largest of {len(groups):,} groups)" if len(groups) > _MAX_SERIES else ""
    charts = [
        {
            "title": title + suffix,
            "series": [groups[index].name for index in indices],
            "rows": [
                _encode_row(row.name, [row.shares[i] for i in indices], [row.counts[i] for i in indices], row.g2)
                for row in comparison.rows
                if row.kind == kind
            ],
        }
        for kind, title in _TITLES.items()
    ]
    return {"charts": charts}


def compare_runs(results: Results, before: str) -> Row:
    difference = diff(results, before, limit=ROW_COUNT)
    series = [difference.before, difference.after]
    f_rows = [_encode_row(f"{row.gold}, {row.measure}", [row.before / 100, row.after / 100]) for row in difference.f]
    contrast_rows = [
        _encode_row(
            " ".join(filter(None, (row.verb, row.frame))),
            [row.share_before / 100, row.share_after / 100],
            [row.before, row.after],
            abs(row.g2),
        )
        for row in difference.contrasts
    ]
    return {
        "charts": [
            {"title": "F against the golds", "series": series, "rows": f_rows},
            {"title": "What differs most between the corpora", "series": series, "rows": contrast_rows},
        ],
        "lists": [
            {"title": f"Frames only in {run}", "pairs": [(change.verb, change.frame) for change in changes]}
            for run, changes in ((difference.after, difference.gained), (difference.before, difference.lost))
        ],
    }


def _encode_row(name: str, shares: list[float], counts: list[float] | None = None, g2: float | None = None) -> Row:
    return {"name": name, "shares": shares, "counts": counts, "g2": g2}
