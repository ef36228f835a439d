"""Resolve a lemma, frame or label as a user types it."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import NamedTuple
from unicodedata import normalize

from valdsl.database.results_file import ResultsFile
from valdsl.dsl.syntax import parse_frame
from valdsl.queries.base import run_query
from valdsl.util.errors import UsageError
from valdsl.util.text import strip_accents

_MAX_SUGGESTIONS = 5


class VerbCounts(NamedTuple):
    verb: str
    affirmative: float
    negated: float


def find_verb(file: ResultsFile, run: str, query: str) -> VerbCounts:
    """Match `query` regardless of letter case, Unicode form and spacing."""
    composed = normalize("NFC", query)
    counts = _count_verbs(file, run, composed) if _is_encodable(composed) else {}
    if composed not in counts:  # only an inexact query needs all verbs
        counts = _count_verbs(file, run, "")
    return counts[_resolve_name("verb", query, list(counts), run, _normalize_verb)]


def _is_encodable(text: str) -> bool:
    """Return whether `text` has no surrogate, which stands for an invalid byte in an argument."""
    return not re.search("[\ud800-\udfff]", text)


def _count_verbs(file: ResultsFile, run: str, prefix: str) -> dict[str, VerbCounts]:
    return {row["verb"]: VerbCounts(**row) for row in run_query(file, "verbs", run=run, prefix=prefix)}


def find_frame(file: ResultsFile, run: str, query: str) -> str:
    return resolve_frame(query, [row["frame"] for row in run_query(file, "frames", run=run)], run)


def find_label(file: ResultsFile, run: str, query: str) -> str:
    labels = (label for row in run_query(file, "frames", run=run) for label in parse_frame(row["frame"]))
    return _resolve_name("label", query, list(dict.fromkeys(labels)), run, _normalize_verb)


def find_lemma_run(file: ResultsFile, query: str) -> str | None:
    """Return the latest run that has observed the lemma `query`, or else that has a near miss to suggest, or None."""
    runs = file.list_runs()
    if len(runs) < 2:
        return None
    rows = file.fetch_rows("select run, verb from stored_verbs join stored_runs using (set_id) order by number desc")
    for get_key in (_normalize_verb, lambda verb: strip_accents(_normalize_verb(verb))):
        key = get_key(query)
        if run := next((run for run, verb in rows if get_key(verb) == key), None):
            return str(run)
    return None


def resolve_frame(query: str, frames: Sequence[str], run: str) -> str:
    """Match as `find_verb` does, with the labels in any order and separated by `+`, commas or spaces."""
    return _resolve_name("frame", query, frames, run, _normalize_frame)


def find_related_verbs(file: ResultsFile, run: str, verb: str) -> list[str]:
    """Return the verbs that differ from `verb` only after the first word, such as a reflexive particle."""
    first = verb.partition(" ")[0]
    return [other for other in _count_verbs(file, run, first) if other != verb and other.partition(" ")[0] == first]


def _resolve_name(name_type: str, query: str, names: Sequence[str], run: str, get_key: Callable[[str], str]) -> str:
    if (composed := normalize("NFC", query)) in names:
        return composed
    key, keys = get_key(query), {get_key(name): name for name in reversed(names)}
    if key in keys:
        return keys[key]
    suggestions = [f"`{name}`" for name in _find_suggestions(key, keys)]
    alternatives = " or ".join(filter(None, [", ".join(suggestions[:-1]), *suggestions[-1:]]))
    raise UsageError(
        f"run `{run}` has no {name_type} `{query}`" + (f"; did you mean {alternatives}?" if suggestions else "")
    )


def _find_suggestions(key: str, keys: dict[str, str]) -> list[str]:
    """Return the names that differ from `key` only in accents or a last word, or else the similar ones."""
    unaccented_key = strip_accents(key)
    names = {name: strip_accents(other) for other, name in reversed(keys.items())}
    near_matches = [name for name, other in names.items() if unaccented_key in (other, other.rpartition(" ")[0])]
    similar = get_close_matches(unaccented_key, set(names.values()), _MAX_SUGGESTIONS)
    return (near_matches or [name for near in similar for name, other in names.items() if other == near])[
        :_MAX_SUGGESTIONS
    ]


def _normalize_verb(verb: str) -> str:
    return " ".join(normalize("NFKC", verb).casefold().split())


def _normalize_frame(frame: str) -> str:
    return " ".join(sorted(re.sub("[+,<>]", " ", _normalize_verb(frame)).split()))
