"""The sentences that the editor reads from the corpus store: a verb's filtered uses, and its idioms' examples."""

from collections.abc import Mapping

from valdsl.api.results import Results
from valdsl.dictionaries.schemata import Schema
from valdsl.dsl.syntax import parse_frame
from valdsl.entries.loader import load_entries
from valdsl.queries.base import Row, run_query
from valdsl.queries.comparison import find_metadata_key
from valdsl.queries.examples import find_lexeme_examples, list_uses
from valdsl.queries.full_entries import list_lexemes
from valdsl.util.errors import UsageError
from valdsl.web.tables import encode_examples, load_decisions

_IDIOM_EXAMPLE_COUNT = 2
_DOCUMENTS_QUERY = "select document from documents where run = ? and lower(metadata[?]) = lower(?)"
_LABELS_QUERY = """
    select label
    from (select k_x, unnest(labels_of(frame)) as label from contingency where run = ? and verb = ?)
    group by label
    order by sum(k_x) desc, label
"""


def load_use_page(results: Results, verb: str, filters: Mapping[str, str], offset: int, limit: int) -> Row:
    """Return a page of the uses of `verb`. docs/editor.md lists the keys of `filters`."""
    file, run = results.file, results.run
    label, filler = filters.get("label"), filters.get("filler", "").strip() or None
    schema = _find_schema(results, verb, filters["schema"]) if "schema" in filters else None
    frames = schema.frames if schema else [filters["frame"]] if "frame" in filters else []
    selected_frames = frames
    is_within = "within" in filters
    if schema and schema.idiom:
        fixed = next(iter(list_lexemes(schema)), None)
        frames, (label, filler) = [], fixed if fixed and not filler else (label, filler)
    elif frames and (schema or "inherited" in filters):
        rows = run_query(file, "web/inheriting_frames", run=run, verb=verb, frames=frames)
        frames = [row["frame"] for row in rows] or frames
    elif schema:  # the user added it, so it has no frames
        frames = ["+".join(item.alternatives[0].label for item in schema.positions if not item.function)]
    if label and frames and not filler and not is_within and any(label in parse_frame(frame) for frame in frames):
        frames, label = [frame for frame in frames if label in parse_frame(frame)], None
    page = list_uses(
        file,
        run,
        verb,
        frames=frames,
        within=is_within,
        label=label,
        filler=filler,
        documents=_find_documents(results, filters["where"]) if "where" in filters else None,
        negated="negated" in filters,
        offset=offset,
        limit=limit,
    )
    return {
        "total": page.total,
        "has_corpus": page.has_corpus,
        "schema": schema and schema.text,
        "labels": [name for (name,) in file.fetch_rows(_LABELS_QUERY, run, verb)],
        "uses": encode_examples((verb, _find_longest_part(use.frame, selected_frames), use) for use in page.uses),
        "decisions": load_decisions(results, [verb]),
    }


def load_idiom_examples(results: Results, verb: str) -> Row:
    """Return a table of examples for each idiom of `verb`, keyed by schema index."""
    entries = load_entries(results.connection, results.run, [verb])
    keys = {item.index: (verb, list_lexemes(item)) for entry in entries for item in entry.schemata if item.idiom}
    examples = find_lexeme_examples(results.file, results.run, dict.fromkeys(keys.values(), _IDIOM_EXAMPLE_COUNT))
    return {
        str(index): encode_examples((verb, item.frame, item) for item in examples[key]) for index, key in keys.items()
    }


def _find_longest_part(observed_frame: str, frames: list[str]) -> str:
    """Return the one of `frames` that a use with `observed_frame` illustrates, or else `observed_frame`."""
    parts = [frame for frame in frames if set(parse_frame(frame)) <= set(parse_frame(observed_frame))]
    return max(parts, key=lambda frame: len(parse_frame(frame)), default=observed_frame)


def _find_schema(results: Results, verb: str, index: str) -> Schema:
    for entry in load_entries(results.connection, results.run, [verb]):
        for schema in entry.schemata:
            if str(schema.index) == index:
                return schema
    raise UsageError(f"`{verb}` has no schema {index}")


def _find_documents(results: Results, condition: str) -> list[str]:
    key, separator, value = condition.partition("=")
    if not separator:
        raise UsageError(f"the filter on documents is KEY=VALUE, not `{condition}`")
    key = find_metadata_key(results.file, results.run, key.strip())
    return [name for (name,) in results.file.fetch_rows(_DOCUMENTS_QUERY, results.run, key, value.strip())]
