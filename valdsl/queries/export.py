"""Write a run's lexicon or entries in a dictionary format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from valdsl.database.decisions import list_decisions
from valdsl.database.results_file import ResultsFile
from valdsl.dictionaries import DICTIONARY_FORMATS
from valdsl.dictionaries.base import LexiconEntry
from valdsl.dictionaries.schemata import Article, Entry
from valdsl.entries.loader import load_entries
from valdsl.queries.full_entries import load_full_entries

_WRITERS = {name: format.write for name, format in DICTIONARY_FORMATS.items() if format.write}
FORMATS = tuple(_WRITERS)

_FILLER_COUNT = 10  # for each label
_EXAMPLE_COUNT = 2  # for each schema
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*")


@dataclass(frozen=True)
class _RunSource:
    file: ResultsFile
    run: str

    def list_frames(self) -> list[LexiconEntry]:
        query = "select verb, frame, count, score from lexicon where run = ? order by verb, count desc, frame"
        return list(map(LexiconEntry._make, self.file.fetch_rows(query, self.run)))

    def list_entries(self) -> list[Entry]:
        return load_entries(self.file.connection, self.run)

    def get_language(self) -> str:
        [(language,)] = self.file.fetch_rows("select mapped(?, 'export', 'language')", self.run)
        return str(language) if _LANGUAGE_TAG.fullmatch(language or "") else "und"

    def iterate_articles(self) -> Iterator[Article]:
        notes = defaultdict(list)
        for decision in list_decisions(self.file.connection, self.run):
            if decision.note:
                notes[decision.verb].append((decision.frame, decision.note))
        for entry in load_full_entries(self.file, self.run, None, _FILLER_COUNT, _EXAMPLE_COUNT):
            examples = {schema.index: [example.segments for example in schema.examples] for schema in entry.schemata}
            yield Article(entry, entry.fillers, examples, notes[entry.verb])


def export_lexicon(results: ResultsFile, run: str, format: str, out: TextIO) -> None:
    _WRITERS[format](out, _RunSource(results, run))
