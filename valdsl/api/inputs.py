"""Load the rule file and the corpus that an API function's arguments name."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from valdsl.corpus.analyzers import resolve_analyzer
from valdsl.corpus.store.loader import Corpus, open_corpus
from valdsl.dsl.grammar import RuleFile
from valdsl.dsl.loader import load_rules
from valdsl.extraction.precompile import precompile_matcher
from valdsl.selection import METHOD_CATALOG
from valdsl.util.errors import UsageError
from valdsl.util.text import print_message
from valdsl.util.workers import Workers

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Parameters = Mapping[str, object] | None
Conditions = Mapping[str, object] | Iterable[tuple[str, object]]  # keys and values of documents' metadata


class Reporter:
    """Callbacks for a long operation. The base class prints notes to stderr and ignores the other events."""

    def progress(self, stage: str, done: int, total: int) -> None:
        """Called when `done` of the `total` work units of `stage` are complete."""

    def note(self, text: str) -> None:
        """Called with each warning or informational message."""
        print_message(text)

    def record_commit(self, run: str) -> None:
        """Called once `run` is committed to the results file."""


def to_paths(paths: Paths) -> tuple[Path, ...]:
    return (Path(paths),) if isinstance(paths, str | PathLike) else tuple(map(Path, paths))


def load_rule_file(
    rules: str | Path | RuleFile, parameters: Parameters, query: str | None = None, analyzer: str | None = None
) -> RuleFile:
    """Load `rules`. `analyzer` overrides theirs, whose directory, if it names one, is relative to the rule file."""
    if isinstance(rules, RuleFile):
        return replace(rules, analyzer=resolve_analyzer(analyzer)) if analyzer else rules
    overrides = {name: str(value) for name, value in (parameters or {}).items()}
    rule_file = load_rules(rules, overrides, query, methods=METHOD_CATALOG)
    if not analyzer and rule_file.analyzer:
        analyzer = resolve_analyzer(rule_file.analyzer, rule_file.path.parent)
    return load_rule_file(rule_file, None, analyzer=analyzer)


def resolve_corpus_paths(rule_file: RuleFile, corpus: Paths) -> tuple[Path, ...]:
    """Return the first non-empty of `corpus`, the rule file's corpus and its sample."""
    if paths := to_paths(corpus) or rule_file.corpus or (rule_file.sample and (rule_file.sample,)):
        return paths
    raise UsageError(f"{rule_file.path} names no corpus; give one with --corpus")


def read_corpus(
    rule_file: RuleFile,
    paths: tuple[Path, ...],
    workers: Workers,
    reporter: Reporter,
    skip_bad_files: bool = False,
    where: Conditions = (),
) -> Corpus:
    """Open `paths` in the corpus store, importing the files that it lacks."""
    if paths == (rule_file.sample,):
        reporter.note("This is the bundled sample: a few model-written sentences. Give a real corpus with --corpus.")
    conditions = where.items() if isinstance(where, Mapping) else where
    with precompile_matcher(rule_file.grammar, workers, partial(reporter.progress, "importing")) as progress:
        corpus = open_corpus(
            paths,
            workers,
            columns=rule_file.columns,
            skip_bad=skip_bad_files,
            analyzer=rule_file.analyzer,
            needs_trees=bool(rule_file.grammar.trees),
            where=[(key, str(value)) for key, value in conditions],
            progress=progress,
        )
    for note in corpus.notes:
        reporter.note(note)
    return corpus
