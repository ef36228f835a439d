"""Apply the decisions on schemata to a run's stored entries."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from valdsl.database.decisions import list_decisions
from valdsl.database.schema import list_tables
from valdsl.dictionaries.decisions import Decision
from valdsl.dictionaries.schemata import Alternative, Position, Schema, get_schema_key, parse_schema
from valdsl.entries.loader import load_entries


def apply_schema_decisions(connection: DuckDBPyConnection, run: str, verbs: Collection[str] | None = None) -> None:
    """Rewrite the entries of `verbs`, or of all verbs, which `build_entries` has just stored."""
    from valdsl.database.bulk_insert import insert_rows  # imports Arrow, which is slow to load

    decisions = defaultdict(list)
    for decision in list_decisions(connection, run):
        if decision.covers == "schema" and (verbs is None or decision.verb in verbs):
            decisions[decision.verb].append(decision)
    if not decisions:
        return
    learned = {entry.verb: entry.schemata for entry in load_entries(connection, run, list(decisions))}
    schemata = [
        (verb, index, schema)
        for verb, verb_decisions in decisions.items()
        for index, schema in enumerate(_decide_schemata(learned.get(verb, ()), verb_decisions), 1)
    ]
    for table in list_tables("entries"):
        connection.execute(f"delete from {table} where run = ? and list_contains(?, verb)", [run, list(decisions)])
    schema_rows = [
        (verb, index, item.count, item.share, item.score, item.decided_by, item.subjectless, item.idiom, item.frames)
        for verb, index, item in schemata
    ]
    position_rows = [
        (
            verb,
            index,
            position_index,
            position.function,
            position.optional,
            item.label,
            item.lexeme,
            item.form,
            item.count,
        )
        for verb, index, schema in schemata
        for position_index, position in enumerate(schema.positions, 1)
        for item in position.alternatives
    ]
    insert_rows(connection, "stored_schemata", run, schema_rows)
    insert_rows(connection, "stored_positions", run, position_rows)


def _decide_schemata(learned: Sequence[Schema], decisions: Sequence[Decision]) -> list[Schema]:
    """Return the accepted schemata, and the `learned` ones that are neither rejected nor replaced, by frequency.

    An accepted schema replaces the learned one with the same alternatives, however they are grouped, so that an edit
    survives a rerun. It also takes the counts of the rejected schemata whose alternatives it has.
    """
    rejected_keys = {get_schema_key(parse_schema(decision.frame)) for decision in decisions if not decision.accepted}
    accepted = [parse_schema(decision.frame) for decision in decisions if decision.accepted]
    sources: list[list[Schema]] = [[] for _ in accepted]
    schemata = []
    for schema in learned:
        key, items = get_schema_key(schema.positions), _get_items(schema.positions)
        candidates = [
            (get_schema_key(positions) != key, len(accepted_items), index)
            for index, positions in enumerate(accepted)
            if items == (accepted_items := _get_items(positions)) or (key in rejected_keys and items < accepted_items)
        ]
        if candidates:
            sources[min(candidates)[-1]].append(schema)
        elif key not in rejected_keys:
            schemata.append(schema)
    schemata += map(_merge_schemata, accepted, sources)
    return sorted(schemata, key=lambda schema: (schema.idiom, -schema.count))


def _get_items(positions: Iterable[Position]) -> set[tuple[str | None, str, str | None]]:
    return {(position.function, item.label, item.lexeme) for position in positions for item in position.alternatives}


def _merge_schemata(positions: Sequence[Position], sources: Sequence[Schema]) -> Schema:
    """Return the user's schema with `positions`, and the counts of the learned schemata that it replaces."""
    counts: defaultdict[tuple[str | None, str, str | None], float] = defaultdict(float)
    forms = {}
    for position in (position for source in sources for position in source.positions):
        for item in position.alternatives:
            counts[position.function, item.label, item.lexeme] += item.count
            forms[item.lexeme] = item.form

    def add_evidence(function: str | None, item: Alternative) -> Alternative:
        return replace(item, form=forms.get(item.lexeme, item.lexeme), count=counts[function, item.label, item.lexeme])

    has_subject = any(position.function for position in positions)
    return Schema(
        index=0,
        count=sum(source.count for source in sources),
        share=sum(source.share or 0 for source in sources),
        score=max((source.score for source in sources if source.score is not None), default=None),
        decided_by="user",
        subjectless=not has_subject and any(source.subjectless for source in sources),
        idiom=any(lexeme for _, _, lexeme in _get_items(positions)),
        frames=sorted({frame for source in sources for frame in source.frames}),
        positions=tuple(
            replace(
                position, alternatives=tuple(add_evidence(position.function, item) for item in position.alternatives)
            )
            for position in positions
        ),
    )
