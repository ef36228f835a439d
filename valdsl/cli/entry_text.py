"""Print a dictionary entry: its schemata and idioms, each with its fillers and examples."""

from rich.cells import cell_len

from valdsl.cli.output import StyledLine, print_styled_lines
from valdsl.cli.sections import format_example, format_truncation
from valdsl.queries.full_entries import FullEntry, FullSchema
from valdsl.util.text import format_quantity

_LINE_WIDTH = 78
_DETAIL_INDENT: StyledLine = [("     ", "")]


def print_entry(entry: FullEntry, idiom_limit: int | None, show_locations: bool) -> None:
    title = "   ".join([entry.verb, ", ".join(entry.aspects)]).rstrip()
    lines = [_justify_line(title, format_quantity(round(entry.count), "use"))]
    shown_labels: set[tuple[str | None, str]] = set()

    def add_schema(schema: FullSchema, figure: str) -> None:
        notes = "  (no subject)" * schema.subjectless + "  (yours)" * (schema.decided_by == "user")
        lines.append(_justify_line(f"{schema.index:<2} {schema.text}{notes}", figure))
        lines.extend([] if schema.idiom else _format_fillers(entry, schema, shown_labels))
        lines.extend(_DETAIL_INDENT + format_example(example, [], show_locations) for example in schema.examples)

    for schema in entry.schemata:
        if not schema.idiom:
            add_schema(schema, _format_share(schema.share))
    if idioms := [schema for schema in entry.schemata if schema.idiom]:
        lines += [[], [(f"Idioms: {len(idioms)}{format_truncation(len(idioms[:idiom_limit]), len(idioms))}", "bold")]]
        for schema in idioms[:idiom_limit]:
            add_schema(schema, format_quantity(round(schema.count), "use"))
    print_styled_lines([*lines, []])


def _format_fillers(
    entry: FullEntry, schema: FullSchema, shown_labels: set[tuple[str | None, str]]
) -> list[StyledLine]:
    """Return a line for each label of `schema` that is not in `shown_labels`, and add it there."""
    rows = []
    for position in schema.positions:
        for alternative in position.alternatives:
            key = position.function, alternative.label
            if key not in shown_labels and (fillers := entry.get_fillers(alternative.label, position.function)):
                shown_labels.add(key)
                rows.append((position.function or alternative.label, ", ".join(filler.lemma for filler in fillers)))
    width = max((cell_len(name) for name, _ in rows), default=0) + 3
    return [[*_DETAIL_INDENT, (name + " " * (width - cell_len(name)), "dim"), (lemmas, "")] for name, lemmas in rows]


def _format_share(share: float | None) -> str:
    return "" if share is None else "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _justify_line(text: str, figure: str) -> StyledLine:
    return [(text, "bold"), (" " * max(2, _LINE_WIDTH - cell_len(text) - len(figure)) + figure, "")]
