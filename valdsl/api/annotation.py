"""Mark arguments and adjuncts in new text, by a run's dictionary."""

from collections.abc import Iterable
from dataclasses import replace
from io import BufferedIOBase, RawIOBase
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from valdsl.annotation.classifier import compute_annotations, load_dependents
from valdsl.annotation.conll import copy_annotated, is_conll_file
from valdsl.annotation.conversion import format_conllu
from valdsl.annotation.misc import Annotated, count_annotations, iterate_annotated_shards
from valdsl.annotation.sentences import AnnotatedSentence, load_annotated_sentences
from valdsl.api.inputs import Reporter, load_rule_file, read_corpus
from valdsl.api.results import DEFAULT_DB, open_results
from valdsl.corpus.store.files import list_files
from valdsl.corpus.store.loader import Corpus
from valdsl.database.connection import translate_errors
from valdsl.database.documents import load_corpus_options
from valdsl.database.overwrite import check_overwrite
from valdsl.database.results_file import ResultsFile
from valdsl.dsl.grammar import RuleFile
from valdsl.dsl.loader import is_equivalent_rule_text
from valdsl.queries.summaries import RunMetadata, load_run_metadata
from valdsl.selection import METHOD_CATALOG
from valdsl.util.atomic_write import write_atomically
from valdsl.util.errors import UsageError
from valdsl.util.workers import Workers


def annotate(
    rules: str | Path,
    treebank: str | Path,
    output: str | Path | IO[Any],
    *,
    db: str | Path = DEFAULT_DB,
    run: str | None = None,
    force: bool = False,
    analyzer: str | None = None,
    reporter: Reporter | None = None,
) -> Annotated:
    """Write `treebank`, which may be any corpus or plain text, as CoNLL-U with arguments, adjuncts and frames in MISC.

    `output` is a path, a text stream, or a binary stream, which gets UTF-8 and is faster.
    A single CoNLL file is copied with no other change. `analyzer`, for plain text, defaults to the run's.
    `run` defaults to the run named like the rule file, or else the latest that was made with these rules.
    `force` replaces an `output` that is not an annotation by valdsl, unless it is an input.
    """
    path, rule_file = Path(treebank), load_rule_file(rules, None)
    with open_results(db) as results:
        file = results.file
        if isinstance(output, str | PathLike):
            inputs = [Path(corpus_file.path) for corpus_file in list_files(str(path), str(Path.cwd()))]
            check_overwrite(Path(output), "annotation", file, force=force, inputs=[*inputs, *rule_file.files])
        with translate_errors(file.path):
            corpus = _annotate_corpus(file, rule_file, run, path, analyzer, reporter or Reporter())
            shards = iterate_annotated_shards(file.connection, corpus)
            with Workers() as workers:
                is_copied = is_conll_file(path)
                _write_chunks(
                    copy_annotated(path, shards, workers) if is_copied else format_conllu(shards, corpus.documents),
                    output,
                )
            return count_annotations(file.connection)


def _write_chunks(chunks: Iterable[memoryview], output: str | Path | IO[Any]) -> None:
    if isinstance(output, str | PathLike):
        with write_atomically(Path(output)) as stream:
            stream.buffer.writelines(chunks)
    else:
        is_binary = isinstance(output, BufferedIOBase | RawIOBase)
        output.writelines(chunks if is_binary else (str(chunk, "utf-8") for chunk in chunks))


def annotate_corpus(
    rules: str | Path,
    corpus: str | Path,
    *,
    db: str | Path = DEFAULT_DB,
    run: str | None = None,
    analyzer: str | None = None,
    reporter: Reporter | None = None,
) -> list[AnnotatedSentence]:
    """Return the sentences of `corpus`, with their predicates and dependents. Unlike `annotate`, it holds them all."""
    rule_file = load_rule_file(rules, None)
    with open_results(db) as results, translate_errors(results.file.path):
        loaded_corpus = _annotate_corpus(results.file, rule_file, run, Path(corpus), analyzer, reporter or Reporter())
        return load_annotated_sentences(results.connection, loaded_corpus)


def annotate_text(
    rules: str | Path,
    text: str,
    *,
    db: str | Path = DEFAULT_DB,
    run: str | None = None,
    analyzer: str | None = None,
    reporter: Reporter | None = None,
) -> list[AnnotatedSentence]:
    """Return what `annotate_corpus` does for a file with the content `text`. The sentences' `document` is empty."""
    if not text.strip():
        return []
    with TemporaryDirectory(prefix="valdsl-") as directory:
        path = Path(directory, "text.txt")
        path.write_text(text, "utf-8", errors="replace")
        sentences = annotate_corpus(rules, path, db=db, run=run, analyzer=analyzer, reporter=reporter)
    return [replace(sentence, document="") for sentence in sentences]


def _annotate_corpus(
    file: ResultsFile, rule_file: RuleFile, run: str | None, path: Path, analyzer: str | None, reporter: Reporter
) -> Corpus:
    """Fill the temporary table `treebank_annotations` for the corpus at `path`, and return that corpus."""
    metadata = _find_run(file, rule_file, run)
    if metadata.is_sample:
        reporter.note(
            f"Run {metadata.run} learned from the bundled sample only. Learn from a real corpus with --corpus."
        )
    # A run stores every parameter, and overriding an unused one is an error.
    if overrides := dict(metadata.parameters.items() - rule_file.parameters.items()):
        rule_file = load_rule_file(rule_file.path, overrides)
    analyzer = analyzer or load_corpus_options(file.connection, metadata.run).analyzer
    rule_file = load_rule_file(rule_file, None, analyzer=analyzer)
    grammar = replace(rule_file.grammar, records_arguments=True)
    with Workers() as workers:
        corpus = read_corpus(rule_file, (path,), workers, reporter)
        for warning in load_dependents(file.connection, grammar, corpus, workers):
            reporter.note(warning)
    compute_annotations(file.connection, metadata.run, rule_file)
    return corpus


def _find_run(file: ResultsFile, rule_file: RuleFile, name: str | None) -> RunMetadata:
    """Return the run to annotate with. It must have been made with `rule_file`, whose rules define its frames."""
    runs = load_run_metadata(file)
    requested_run = runs[file.resolve_run(name)] if name else runs.get(rule_file.path.stem)
    for metadata in [requested_run] if requested_run else reversed(runs.values()):
        if is_equivalent_rule_text(metadata.rule_text, rule_file, metadata.parameters, METHOD_CATALOG):
            return metadata
    cause = (
        f"run `{requested_run.run}` was made with other rules" if requested_run else "no run was made with these rules"
    )
    raise UsageError(f"{file.path}: {cause}; learn first, with `valdsl run {rule_file.path} --corpus CORPUS`")
