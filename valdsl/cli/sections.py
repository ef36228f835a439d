"""Print titled tables with example sentences, for the commands that browse a run."""

from collections.abc import Iterable, Sequence

from valdsl.cli.output import NumericCell, StyledLine, print_styled_lines, print_table
from valdsl.queries.examples import Example, TextSegments
from valdsl.util.text import format_count


def print_heading(title: str) -> None:
    print_styled_lines([[(title, "bold")]])


def print_section(
    title: str,
    columns: Sequence[str] = (),
    rows: Sequence[Sequence[str]] = (),
    details: Sequence[Sequence[StyledLine]] = (),
) -> None:
    """Print a blank line, `title` and an indented table without its empty columns."""
    print_styled_lines([[], [(title, "bold")]])
    if indices := [index for index in range(len(columns)) if any(row[index] for row in rows)]:
        header, *cells = ([row[index] for index in indices] for row in [columns, *rows])
        print_table(header, cells, details=details, indent="  ", header_style="dim", wrap=False)


def format_examples(examples: Iterable[Example], frame: str | None, show_locations: bool) -> list[StyledLine]:
    return [
        format_example(example, [f"(within {example.frame})"] * (example.frame != frame), show_locations)
        for example in examples
    ]


def format_example(example: Example, notes: list[str], show_location: bool) -> StyledLine:
    notes = notes + ["(shared out between frames)"] * example.shared + [example.place] * show_location
    return [*format_sentence(example.segments), *((f"  {note}", "dim") for note in notes)]


def format_sentence(segments: TextSegments) -> StyledLine:
    """Mark up a sentence so that it is readable without color: `Dziadek *dał* [np/dat wnuczkom]`."""
    line: StyledLine = []
    for text, label, is_verb in segments:
        if is_verb:
            line.append((f"*{text}*", "bold"))
        elif label:
            line += [(f"[{label} ", "dim"), (text, "cyan"), ("]", "dim")]
        else:
            line.append((text, ""))
    return line


def format_truncation(row_count: int, total_count: int, criterion: str = "commonest") -> str:
    """Return the title suffix of a table that shows only `row_count` of `total_count` rows."""
    return f"; the {row_count} {criterion} (--all shows all)" if row_count < total_count else ""


def format_count_cell(count: float) -> NumericCell:
    return NumericCell(format_count(count))


def format_number(value: float | None, format_spec: str) -> NumericCell:
    return NumericCell("" if value is None else format(value, format_spec))


def format_score(score: float | None) -> NumericCell:
    magnitude = abs(score or 0)
    return format_number(score, ",.0f" if magnitude >= 100 else ".3f" if magnitude < 1 else ".1f")
