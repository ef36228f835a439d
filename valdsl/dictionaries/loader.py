"""Loading a run's dictionaries, verb list and decisions from files, archives and release directories."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from valdsl.dictionaries import DICTIONARY_FORMATS
from valdsl.dictionaries.base import Dictionary, ReadContext, Slots, Source
from valdsl.dictionaries.decisions import Decision, read_decisions
from valdsl.dictionaries.labels import LabelValidator
from valdsl.dictionaries.sources import WORKBOOK_ERROR, decode_document, open_document, read_source
from valdsl.dictionaries.tabular import read_verbs
from valdsl.dsl.grammar import Grammar
from valdsl.dsl.settings import Settings
from valdsl.util.archives import Document, is_archive, iterate_documents
from valdsl.util.errors import DataError

_DETECTION_LINE_COUNT = 20
_REALIZATIONS_PREFIX = "phrase_types_expand"
_TEXT_SUFFIXES = (".txt", ".tsv", ".csv")
# The files of a Walenty release that list verbs, the most complete first; the last pattern matches a lone file.
_DICTIONARY_NAME_PATTERNS = (r"(?<!ad)verbs_all", r"(?<!ad)verbs", r"^(?!readme|licen[cs]e|copying)")


@dataclass(frozen=True)
class NamedDictionary:
    name: str
    path: Path
    is_gold: bool
    is_calibration: bool
    content: Dictionary


@dataclass(frozen=True)
class Dictionaries:
    dictionaries: list[NamedDictionary] = field(default_factory=list)
    verbs: list[str] | None = None
    decisions: list[Decision] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about rows that are skipped or cannot match


def read_dictionaries(settings: Settings, grammar: Grammar | None = None) -> Dictionaries:
    """Read the files that `settings` names. With `grammar`, also validate their labels."""
    validator = LabelValidator(grammar, settings) if grammar else None
    golds = {path.resolve(): path for path in settings.golds}
    calibration = {path.resolve(): path for path in settings.calibrate}
    paths = calibration | golds  # calibration depends on the order
    stem_counts = Counter(path.stem for path in paths.values())
    named_dictionaries = [
        NamedDictionary(
            name=path.stem if stem_counts[path.stem] == 1 else str(path),
            path=resolved,
            is_gold=resolved in golds,
            is_calibration=resolved in calibration,
            content=read_dictionary(path, settings.slots, validator),
        )
        for resolved, path in paths.items()
    ]
    verb_list, decisions = (read_source(path) if path else None for path in (settings.verbs, settings.decisions))
    return Dictionaries(
        named_dictionaries,
        read_verbs(verb_list) if verb_list else None,
        read_decisions(decisions, validator) if decisions else [],
        [
            text
            for item in (*(named.content for named in named_dictionaries), verb_list, decisions)
            if item
            for text in item.warnings
        ],
    )


def read_dictionary(path: Path, slots: Slots, validator: LabelValidator | None = None) -> Dictionary:
    """Read the dictionary at `path`, detecting its format by content."""
    source, realizations = _read_release(path)
    first_lines = [line for _, line in islice(source.iterate_lines(), _DETECTION_LINE_COUNT)]
    if not first_lines:
        raise DataError("the dictionary has no entries", source.file)
    for dictionary_format in DICTIONARY_FORMATS.values():
        if dictionary_format.read and dictionary_format.matches(first_lines):
            dictionary = dictionary_format.read(source, ReadContext(slots, realizations, validator))
            return replace(dictionary, warnings=source.warnings)
    raise DataError("XML and JSON are not read; a dictionary is TSV, CSV, Świdziński's or Walenty's text", path)


def _read_release(path: Path) -> tuple[Source, Source | None]:
    """Return the dictionary at `path`, and the phrase realizations that come with it."""
    if path.is_dir():
        dictionary, realizations = _select_files(sorted(path.rglob("*")), path)
    else:
        with open_document(path) as document:
            if is_archive(document):
                return _read_archive(document, path)
            source = decode_document(document, path)
        # An unpacked release keeps the realizations one directory above the verbs.
        for directory in [path.parent, path.parent.parent] if path.parent.name == "verbs" else [path.parent]:
            if candidates := list(directory.glob(f"{_REALIZATIONS_PREFIX}*.txt")):
                return source, read_source(max(candidates))
        return source, None
    return read_source(dictionary), read_source(realizations) if realizations else None


def _read_archive(archive: Document, path: Path) -> tuple[Source, Source | None]:
    members = [Path(member.member) for member in iterate_documents(archive)]
    if {Path("/xl/workbook.xml"), Path("/content.xml")} & set(members):
        raise DataError(WORKBOOK_ERROR, path)
    dictionary, realizations = _select_files(members, path)
    sources = {
        Path(member.member): decode_document(member, path)
        for member in iterate_documents(archive)
        if Path(member.member) in (dictionary, realizations)
    }
    return sources[dictionary], sources[realizations] if realizations else None


def _select_files(files: Sequence[Path], release: Path) -> tuple[Path, Path | None]:
    """Return the dictionary and the realizations among the `files` of `release`."""
    texts = [file for file in files if file.name.lower().endswith(_TEXT_SUFFIXES) and not file.name.startswith(".")]
    realizations = next((file for file in texts if file.name.startswith(_REALIZATIONS_PREFIX)), None)
    for pattern in _DICTIONARY_NAME_PATTERNS:
        matches = [file for file in texts if file is not realizations and re.search(pattern, file.name.lower())]
        if len(matches) == 1:
            return matches[0], realizations
        if matches:
            names = ", ".join(file.name for file in matches[:5])
            raise DataError(f"several files here could be the dictionary ({names}); name one of them", release)
    raise DataError("holds no dictionary as .txt, .tsv or .csv; of Walenty, take the text release", release)
