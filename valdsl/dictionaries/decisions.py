"""The decisions file: a lexicographer's verdicts on frames, labels, schemata and examples."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args
from urllib.parse import quote

from valdsl.dictionaries.base import Source
from valdsl.dictionaries.schemata import Segment, get_schema_key, parse_schema
from valdsl.dictionaries.sources import read_source
from valdsl.dictionaries.tabular import (
    Record,
    detect_layout,
    find_columns,
    is_header,
    iterate_rows,
    parse_labels,
    read_records,
)
from valdsl.dsl.syntax import format_frame, parse_frame
from valdsl.util.atomic_write import write_atomically
from valdsl.util.errors import DataError, format_suggestion
from valdsl.util.row_formats import escape_formula

if TYPE_CHECKING:  # it imports Arrow, which reading an entry does not need
    from valdsl.dictionaries.labels import LabelValidator

Coverage = Literal["frame", "label", "schema", "example"]

_REQUIRED_COLUMNS = ("verb", "frame", "decision")
_OPTIONAL_COLUMNS = ("covers", "example", "note")
_VERDICTS = {"accept": True, "reject": False}
_LABEL_VERDICTS = {"argument": True, "adjunct": False}
_EXAMPLE_SEGMENT = re.compile(r"\*((?:\\.|[^*\\])+)\*|\[((?:\\.|[^\s\]\\])+) ((?:\\.|[^\]\\])*)\]|(\\.|.)", re.DOTALL)


@dataclass(frozen=True)
class Decision:
    verb: str
    frame: str  # a frame, a label or a schema, as `covers` says; for an example, its frame
    accepted: bool
    covers: Coverage = "frame"
    example: str = ""  # the marked sentence, as `format_example` writes it
    note: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for decisions on the same item."""
        if self.covers == "schema":
            return self.verb, self.covers, get_schema_key(parse_schema(self.frame))
        sentence = "".join(text for text, _, _ in parse_example(self.example))
        return self.verb, self.covers, format_frame(parse_frame(self.frame)), " ".join(sentence.split())


def format_example(segments: Iterable[Segment]) -> str:
    """Return a sentence as `Ala *dała* [np/dat mu] [np/acc list].`"""
    parts = []
    for text, label, is_verb in segments:
        text = re.sub(r"[\\*\[\]]", r"\\\g<0>", text)
        label = label and re.sub(r"[\\\s\]]", r"\\\g<0>", label)
        parts.append(f"*{text}*" if is_verb else f"[{label} {text}]" if label else text)
    return "".join(parts)


def parse_example(text: str) -> list[Segment]:
    segments: list[Segment] = []
    for groups in _EXAMPLE_SEGMENT.findall(text):
        verb, label, phrase, character = (re.sub(r"\\(.)", r"\1", group) for group in groups)
        if character and segments and segments[-1][1:] == (None, False):
            character = segments.pop()[0] + character
        segments.append((verb or phrase or character, label or None, bool(verb)))
    return segments


def get_default_decisions_path(db: Path, run: str) -> Path:
    """Return the decisions file of a run in the results file `db` whose rule file names none."""
    stem = "".join(character if character.isalnum() else quote(character, safe=" ") for character in run)
    return db.with_name(f"{stem}.decisions.tsv")


def load_decisions(path: Path) -> list[Decision]:
    """Return the decisions in the file at `path`, or none if it does not exist."""
    return read_decisions(read_source(path)) if path.exists() else []


def read_decisions(source: Source, validator: "LabelValidator | None" = None) -> list[Decision]:
    decisions: dict[tuple[str, ...], Decision] = {}
    for record, decision in _iterate_decisions(source):
        if validator:
            _check_labels(decision, validator, source, record.line)
        if decisions.setdefault(decision.key, decision).accepted != decision.accepted:
            cause = f"`{decision.verb}` with `{decision.frame}` is both accepted and rejected"
            raise DataError(cause, source.file, record.line)
    return list(decisions.values())


def save_decisions(path: Path, decisions: Iterable[Decision], removed: Iterable[Decision] = ()) -> list[Decision]:
    """Add or replace `decisions` in the file at `path`, and delete `removed`. Return the decisions that were there.

    The update is atomic, and serialized among processes. Other rows, comments and columns are left as they are.
    """
    from filelock import FileLock  # slow to import

    pending = {decision.key: decision for decision in decisions}
    changed_keys = pending.keys() | {decision.key for decision in removed}
    with FileLock(path.resolve().with_name(f".{path.name}.lock")):
        source = read_source(path) if path.exists() else Source(str(path), "")
        previous = [(record, old) for record, old in _iterate_decisions(source) if old.key in changed_keys]
        old_cells = {old.key: _get_named_cells(record) for record, old in previous}
        added = [old_cells.get(key, {}) | _format_cells(decision) for key, decision in pending.items()]
        text = _edit_text(source, [record for record, _ in previous], added)
        read_decisions(Source(str(path), text))  # never save a file that would not be read
        with write_atomically(path) as stream:
            stream.write(text)
    return [old for _, old in previous]


def _iterate_decisions(source: Source) -> Iterator[tuple[Record, Decision]]:
    for record in read_records(source, _REQUIRED_COLUMNS):
        try:
            yield record, _parse_decision(record, source)
        except ValueError as error:
            raise DataError(str(error), source.file, record.line) from None


def _parse_decision(record: Record, source: Source) -> Decision:
    verb, frame, verdict = record.values
    cells = _get_named_cells(record)
    word = cells.get("covers", "").lower() or ("label" if verdict.lower() in _LABEL_VERDICTS else "frame")
    covers = next((covers for covers in get_args(Coverage) if covers == word.replace("idiom", "schema")), None)
    if covers is None:
        hint = format_suggestion(word, get_args(Coverage))
        raise ValueError(f"`covers` is frame, label, schema or example, not `{word}`{hint}")
    verdicts = _VERDICTS | _LABEL_VERDICTS if covers == "label" else _VERDICTS
    if verdict.lower() not in verdicts:
        raise ValueError(f"a decision is `accept` or `reject`, not `{verdict}`{format_suggestion(verdict, verdicts)}")
    example = cells.get("example", "") if covers == "example" else ""
    if covers == "schema":
        parse_schema(frame)
    elif "{" in frame and "}" in frame:
        raise ValueError(f"`{frame[:80]}` is a schema: write `schema` in the column `covers`")
    elif len(parse_labels(frame, source, record.line)) != 1 and covers == "label":
        raise ValueError(f"a decision on a label names one label, not `{frame[:80]}`")
    elif covers == "example" and not example:
        raise ValueError("a decision on an example needs the sentence in the column `example`")
    return Decision(verb, frame, verdicts[verdict.lower()], covers, example, cells.get("note", ""))


def _check_labels(decision: Decision, validator: "LabelValidator", source: Source, line: int) -> None:
    if decision.covers == "schema":
        positions = (position for position in parse_schema(decision.frame) if not position.function)
        labels = [alternative.label for position in positions for alternative in position.alternatives]
    else:
        labels = parse_frame(decision.frame)
    for label in labels:
        # In a schema, a correlate is its host's label and a clause in parentheses: `pp/na/loc(cp/żeby)`.
        hosts = [label[: match.start()] for match in re.finditer(r"\(", label) if decision.covers == "schema"]
        if not any(map(validator.is_known, [label, *hosts])):
            cause = f"the rules cannot produce the label `{label[:80]}`{validator.suggest_label(label)}"
            raise DataError(cause, source.file, line)


def _edit_text(source: Source, deleted: list[Record], added: list[dict[str, str]]) -> str:
    """Return the text of `source` without the `deleted` rows, and ending in `added` rows, keyed by column."""
    lines = dict(enumerate(source.text.removesuffix("\n").split("\n"), 1)) if source.text else {}
    separator, header_line, _ = detect_layout(source, _REQUIRED_COLUMNS)
    rows = list(iterate_rows(source, separator))
    headers = [row for row in rows if row.line >= header_line > 0 and is_header(row.cells, [], _REQUIRED_COLUMNS)]
    header = list(headers[-1].cells if headers else _REQUIRED_COLUMNS)
    names = list(map(str.lower, header))
    for name, index in zip(_REQUIRED_COLUMNS, find_columns(header, _REQUIRED_COLUMNS) or (), strict=True):
        names[index] = name
    header_width = len(header)
    for name in _OPTIONAL_COLUMNS:
        if name not in names and any(row.get(name) for row in added):
            names.append(name)
            header.append(name)

    def format_row(cells: Iterable[str]) -> str:
        stream = io.StringIO()
        csv.writer(stream, delimiter=separator, lineterminator="\n").writerow(map(escape_formula, cells))
        return stream.getvalue().rstrip("\n" + separator)

    new_lines = [format_row(row.get(name, "") for name in names) for row in added]
    if not headers:
        lines[0] = format_row(header)
    elif len(header) > header_width and any(len(row.cells) > header_width for row in rows):
        new_lines.insert(0, format_row(header))  # the new columns would claim the comments at the ends of older rows
    elif len(header) > header_width:
        lines[headers[-1].line] = format_row(header)
    for record in deleted:
        for line in range(record.first_line, record.line + 1):
            del lines[line]
    return "".join(f"{text}\n" for text in [*(lines[line] for line in sorted(lines)), *new_lines])


def _get_named_cells(record: Record) -> dict[str, str]:
    return dict(zip(map(str.lower, record.header), record.cells, strict=False))


def _format_cells(decision: Decision) -> dict[str, str]:
    return {
        "verb": decision.verb,
        "frame": decision.frame,
        "decision": "accept" if decision.accepted else "reject",
        "covers": "" if decision.covers == "frame" else decision.covers,
        "example": " ".join(decision.example.split()),
        "note": " ".join(decision.note.split()),
    }
