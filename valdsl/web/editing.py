"""Save the decisions that the page posts. page/decisions.js describes a change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from valdsl.api.decisions import get_decisions_path
from valdsl.api.results import Results
from valdsl.database.decisions import list_decisions
from valdsl.dictionaries.decisions import Coverage, Decision, format_example, load_decisions, save_decisions
from valdsl.dictionaries.schemata import Alternative, Position, format_schema
from valdsl.queries.base import Row
from valdsl.util.errors import ValdslError


class ConflictError(ValdslError):
    """The decisions file does not have the decision that the page showed."""


class Change(NamedTuple):
    target: Decision
    expected: Decision | None  # the decision that the page showed
    replacement: Decision | None


def parse_change(change: Row) -> Change:
    """Raises KeyError, TypeError or ValueError if `change` is malformed."""
    target = _parse_target(change["target"])
    expected, replacement = (
        state and replace(target, accepted=bool(state["accepted"]), note=str(state["note"]))
        for state in (change["expected"], change["state"])
    )
    return Change(target, expected, replacement)


def _parse_target(target: Row) -> Decision:
    verb, covers, frame, example = str(target["verb"]), target["covers"], str(target["frame"]), ""
    if covers not in get_args(Coverage):
        raise ValueError(f"`covers` must be one of {', '.join(get_args(Coverage))}")
    if covers == "schema":
        frame = format_schema(map(_parse_position, target["positions"]))
    if covers == "example":
        segments = target["segments"]
        example = format_example(
            (item, None, False) if isinstance(item, str) else (item[0], item[1], item[1] is None) for item in segments
        )
    return Decision(verb, frame, True, covers, example)


def _parse_position(position: Row) -> Position:
    alternatives = tuple(Alternative(item["label"], item["lexeme"]) for item in position["alternatives"])
    return Position(alternatives, bool(position["optional"]), position["function"])


def save_changes(results: Results, changes: Sequence[Change]) -> None:
    """Write all `changes` to the run's decisions file, or none if another tab or program has changed a target."""
    path = get_decisions_path(results)
    stored = list_decisions(results.connection, results.run)
    current = {decision.key: _get_state(decision) for decision in stored}
    for target, expected, _ in changes:
        if current.get(target.key) != _get_state(expected):
            raise ConflictError(f"`{target.verb}` with `{target.frame}` was changed elsewhere, as the page now shows")
    # A row that was typed by hand may differ from its target in letter case.
    folded_keys = {_fold_key(change.target) for change in changes}
    other_keys = current.keys() - {change.target.key for change in changes}
    removed = [item for item in load_decisions(path) if _fold_key(item) in folded_keys and item.key not in other_keys]
    # If the file is missing, the results file has the only copy of the earlier decisions.
    restored = [] if path.exists() else [decision for decision in stored if decision.key in other_keys]
    save_decisions(path, [*restored, *(change.replacement for change in changes if change.replacement)], removed)


def _get_state(decision: Decision | None) -> tuple[bool, str] | None:
    return None if decision is None else (decision.accepted, decision.note)


def _fold_key(decision: Decision) -> tuple[str, ...]:
    return tuple(part.lower() for part in decision.key)
