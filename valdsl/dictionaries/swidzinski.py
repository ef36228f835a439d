"""Świdziński's dictionary: a verb, `V` or `Q`, and phrases joined by `+`, separated by tabs."""

import re
from functools import cache, partial

from valdsl.dictionaries.base import (
    Dictionary,
    DictionaryBuilder,
    DictionaryFormat,
    ReadContext,
    Source,
    matches_most_lines,
)
from valdsl.dictionaries.walenty import parse_phrase, resolve_slots, split_outside_brackets
from valdsl.util.errors import DataError

_ENTRY = re.compile(r"([^\t]+)\t *[VQ] *(?:\t([^\t]*)\s*)?")


def read_swidzinski(source: Source, context: ReadContext) -> Dictionary:
    slots = resolve_slots(context)
    builder = DictionaryBuilder(source.file)

    @cache
    def parse_positions(frame: str) -> list[str]:
        return [builder.add_position(parse_phrase(phrase, slots)) for phrase in split_outside_brackets(frame, "+")]

    for line_number, line in source.iterate_lines():
        entry = _ENTRY.fullmatch(line)
        if not entry:
            raise DataError("expected a verb, V or Q, and a frame, separated by tabs", source.file, line_number)
        try:
            builder.add_entry(" ".join(entry[1].split()), parse_positions(entry[2] or ""), line_number)
        except ValueError as error:
            raise DataError(str(error), source.file, line_number) from error
    return builder.build_dictionary()


FORMAT = DictionaryFormat("swidzinski", partial(matches_most_lines, _ENTRY), read_swidzinski)
