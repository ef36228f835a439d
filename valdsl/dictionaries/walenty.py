"""Walenty's text format: `verb: aspect: schema`, or `verb: opinion: negation: predicativity: aspect: schema`.

Also its phrase notation, such as `prepnp(na,acc)`, which Świdziński's dictionary shares, and the labels of phrases.
"""

import re
from collections import defaultdict
from functools import cache, partial
from typing import TextIO

from valdsl.dictionaries.base import (
    Argument,
    Dictionary,
    DictionaryBuilder,
    DictionaryFormat,
    ExportSource,
    ReadContext,
    Slots,
    Source,
    matches_most_lines,
)
from valdsl.dictionaries.schemata import Alternative, Position
from valdsl.util.errors import DataError

_ENTRY = re.compile(r"([^:{]+):([^:{]*):(?:[^:{]*:){0,3}([^:{]*\{.*|\s*)")

_ASPECTS = {"perfective": "perf", "imperfective": "imperf"}
_CORRELATE = re.compile(r"(.+)\(cp/(\w+)\)")
_BAD_OPINIONS = ("zły", "zła", "bad")
_POSITION_SEPARATOR = re.compile(r"(?<=\})\s*\+")

# Outside the subject, structural case is the accusative. A partitive NP has two labels: see `parse_phrase`.
_CASES = {
    **dict.fromkeys(("gen", "dop", "part"), "gen"),
    **dict.fromkeys(("dat", "cel"), "dat"),
    **dict.fromkeys(("acc", "bier", "str"), "acc"),
    **dict.fromkeys(("inst", "narz"), "inst"),
    **dict.fromkeys(("loc", "miej"), "loc"),
}
_CLAUSES = {"że": "że", "żeby2": "że", "żeby": "żeby", "int": "int", "pz": "int", "czy": "int"}
_COMPARATIVES = ("jak", "jako", "niż")  # written as prepositions, but they govern no case
_LOCATIVE_SLOTS = ("xp(locat)", "xp(adl)", "xp(abl)", "xp(perl)")
_PARTITIVE = re.compile(r"nc?p\s*\(\s*part\s*[,)]", re.IGNORECASE)
_BRACKET_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ESCAPED = re.compile(r"\\x([0-9a-f]{2})")
_RESERVED = re.compile(r"[\x00-\x1f\\%:;,+'(){}\[\]]")


def read_walenty(source: Source, context: ReadContext) -> Dictionary:
    slots = resolve_slots(context)
    builder = DictionaryBuilder(source.file)

    @cache
    def parse_position(text: str) -> str | None:
        """Return the name of the position in `text`, or None for the subject, which no frame lists."""
        function, _, phrases = text.strip().partition("{")
        alternatives = split_outside_brackets(phrases.removesuffix("}"), ";")
        if not phrases.endswith("}") or not alternatives:
            raise ValueError(f"expected a position such as `{{np(dat)}}`, not `{text.strip()[:80]}`")
        if "subj" in function.lower():
            return None
        return builder.add_position(argument for phrase in alternatives for argument in parse_phrase(phrase, slots))

    @cache
    def parse_positions(schema: str) -> list[str]:
        try:
            names = [parse_position(text) for text in _POSITION_SEPARATOR.split(schema)]
        except ValueError:  # a lexicalized phrase has nested positions, which need the slower, exact split
            names = [parse_position(text) for text in split_outside_brackets(schema, "+")]
        return [name for name in names if name]

    bad_lines = []
    for line_number, line in source.iterate_lines():
        entry = _ENTRY.fullmatch(line)
        if not entry:
            raise DataError(
                "expected a Walenty entry, such as `dać: perf: subj{np(str)} + ...`", source.file, line_number
            )
        verb, opinion, schema = entry.groups()
        if opinion.strip().lower() in _BAD_OPINIONS:
            bad_lines.append(line_number)
        else:
            try:
                builder.add_entry(_unescape_text(" ".join(verb.split())), parse_positions(schema), line_number)
            except ValueError as error:
                raise DataError(str(error), source.file, line_number) from error
    if bad_lines:
        source.add_warning(
            f"schemata skipped because their opinion is bad, from this line on: {len(bad_lines):,}", bad_lines[0]
        )
    return builder.build_dictionary()


def write_entries(out: TextIO, source: ExportSource) -> None:
    """Write a line for each schema, in the six-field layout. In Walenty, any position may be left out."""
    out.write("% A valence dictionary learned by valdsl. Only reviewed schemata are `pewny`.\n")
    for entry in source.list_entries():
        aspect = _ASPECTS.get(" ".join(entry.aspects), "_")
        for schema in entry.schemata:
            opinion = "pewny" if schema.decided_by == "user" else "wątpliwy"
            positions = " + ".join(
                f"{position.function or ''}{{{_format_alternatives(position)}}}" for position in schema.positions
            )
            out.write(f"{_escape_text(entry.verb)}: {opinion}: _: : {aspect}: {positions}\n")


def _format_alternatives(position: Position) -> str:
    return ";".join(_format_alternative(alternative, position.function) for alternative in position.alternatives)


def _format_alternative(alternative: Alternative, function: str | None) -> str:
    phrase = "np(str)" if (function, alternative.label) == ("subj", "np/nom") else _format_phrase(alternative.label)
    if correlate := _CORRELATE.fullmatch(alternative.label):
        host = _format_phrase(correlate[1])
        if host.startswith(("np(", "prepnp(")):
            phrase = f"{host.replace('np(', 'ncp(', 1)[:-1]},{correlate[2]})"
    return f"lex({phrase},_,'{_escape_text(alternative.lexeme)}',atr)" if alternative.lexeme else phrase


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Split `text` at each `separator` outside all brackets. Raises ValueError if the brackets are unbalanced."""
    parts, depth, start = [], 0, 0
    for delimiter in re.finditer(r"[(){}\[\];,+]", text):
        depth += _BRACKET_DEPTHS.get(delimiter[0], 0)
        if depth == 0 and delimiter[0] == separator:
            parts.append(text[start : delimiter.start()])
            start = delimiter.end()
    if depth:
        raise ValueError(f"brackets are unbalanced in `{text.strip()[:80]}`")
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def parse_phrase(phrase: str, slots: Slots) -> list[Argument]:
    """Return the arguments that `phrase` denotes: one, unless it lists its own realizations."""
    if realized := re.fullmatch(r"(xp\(\w+)\[(.*)\]\)", phrase):
        labels = (
            [_parse_label(part) for part in split_outside_brackets(realized[2], ";")]
            if f"{realized[1]})" in slots
            else []
        )
        return [Argument(label, (label,)) for label in labels if label] or [Argument(phrase, ())]
    if _PARTITIVE.match(phrase):
        return [Argument("np(part)", ("np/acc", "np/gen"))]
    if label := _parse_label(phrase):
        return [Argument(label, (label,))]
    if phrase.startswith("advp(") and (slot := phrase.replace("advp", "xp", 1)) in slots:
        phrase = slot
    return [Argument(phrase.replace("'", ""), tuple(sorted(slots.get(phrase, ()))))]


def _format_phrase(label: str) -> str:
    """Return the phrase that parses to `label`, or `label(...)` if the notation has none."""
    phrase_type, _, rest = label.partition("/")
    standard_phrase = {"np/acc": "np(str)", "infp": "infp(_)"}.get(label)
    phrase = standard_phrase or f"{'prepnp' if phrase_type == 'pp' else phrase_type}({rest.replace('/', ',')})"
    return phrase if not _RESERVED.search(label) and _parse_label(phrase) == label else f"label({_escape_text(label)})"


def _escape_text(text: str) -> str:
    return _RESERVED.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def _unescape_text(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "\\" in text else text


def resolve_slots(context: ReadContext) -> Slots:
    """Return the labels of each slot: from the release's list of realizations, or else as the rules declare."""
    realized: dict[str, set[str]] = defaultdict(set)
    name = ""
    for _, line in context.realizations.iterate_lines() if context.realizations else ():
        text = line.strip()
        if text.endswith("-->"):
            name = text.removesuffix("-->")
        elif name in _LOCATIVE_SLOTS and text.startswith("prepnp(") and (label := _parse_label(text.partition(")")[0])):
            realized[name].add(label)
    slots = {**context.slots, **{name: tuple(labels) for name, labels in realized.items()}}
    if realized or "advp" not in slots:
        slots["advp"] = tuple({label for slot_name in _LOCATIVE_SLOTS for label in slots.get(slot_name, ())})
    return slots


def _parse_label(phrase: str) -> str | None:
    phrase_type, _, rest = phrase.replace("'", "").rstrip(")").partition("(")
    if phrase_type == "label":
        return _unescape_text(rest)
    parts = [part.strip() for part in rest.lower().split(",")]
    phrase_type = phrase_type.strip().lower()
    if phrase_type == "sentp":
        phrase_type = {1: "cp", 2: "ncp"}.get(len(parts), "prepncp")
    match phrase_type, parts:
        case "np" | "ncp", [case, *_] if case in _CASES:
            return f"np/{_CASES[case]}"
        case "prepnp" | "prepncp", [preposition, case, *_] if case in _CASES and preposition not in _COMPARATIVES:
            return f"pp/{preposition}/{_CASES[case]}"
        case "cp", [clause, *_] if clause.partition("[")[0] in _CLAUSES:
            return f"cp/{_CLAUSES[clause.partition('[')[0]]}"
        case "infp", _:
            return "infp"
    return None


FORMAT = DictionaryFormat("walenty", partial(matches_most_lines, _ENTRY), read_walenty, write_entries)
