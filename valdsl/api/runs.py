"""Learn a dictionary from a rule file and a corpus, and store it as a run in a results file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from valdsl.api.decisions import find_default_decisions
from valdsl.api.inputs import (
    Conditions,
    Parameters,
    Paths,
    Reporter,
    load_rule_file,
    read_corpus,
    resolve_corpus_paths,
    to_paths,
)
from valdsl.api.observations import store_observations
from valdsl.api.results import DEFAULT_DB, Results
from valdsl.corpus.store.loader import Corpus, ShardRef
from valdsl.database.bulk_insert import insert_rows
from valdsl.database.decisions import normalize_decisions, store_decisions
from valdsl.database.dictionaries import get_evaluation_warnings
from valdsl.database.results_file import ResultsFile
from valdsl.database.runs import RunInfo, add_run
from valdsl.dictionaries.loader import Dictionaries, read_dictionaries
from valdsl.dsl.grammar import RuleFile
from valdsl.dsl.loader import format_rule_text
from valdsl.dsl.settings import Settings
from valdsl.entries.builder import build_entries
from valdsl.evaluation.scoring import evaluate_treebanks, find_treebanks, score_verbs
from valdsl.extraction.observations import compute_observations_key
from valdsl.queries.summaries import RunMetadata, load_run_metadata
from valdsl.selection import calibrated
from valdsl.selection.pipeline import run_selection, store_parameters
from valdsl.selection.verdict_cache import compute_verdicts_digest, copy_verdicts
from valdsl.util.errors import UsageError
from valdsl.util.text import format_quantity
from valdsl.util.workers import Workers


def run(
    rules: str | Path | RuleFile,
    corpus: Paths = (),
    *,
    analyzer: str | None = None,
    where: Conditions = (),
    gold: Paths = (),
    verbs: str | Path | None = None,
    calibrate: Paths = (),
    db: str | Path = DEFAULT_DB,
    name: str | None = None,
    parameters: Parameters = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    skip_bad_files: bool = False,
    reporter: Reporter | None = None,
) -> Results:
    """Learn a dictionary. Arguments override the rule file, and a run of the same name is replaced.

    A run on the bundled sample never replaces one on a real corpus. With `db=":memory:"` no file is written.
    """
    reporter = reporter or Reporter()
    rule_file = load_rule_file(rules, parameters, analyzer=analyzer)
    if not rule_file.grammar.cue.lemmas:
        raise UsageError(f"{rule_file.path} has no `cue`, so it can observe nothing")
    paths = resolve_corpus_paths(rule_file, corpus)
    is_sample = paths == (rule_file.sample,)
    rule_file, settings = _apply_overrides(rule_file, is_sample, gold, verbs, calibrate)
    name = name or rule_file.path.stem
    settings = replace(settings, decisions=settings.decisions or find_default_decisions(Path(db), name))
    treebanks = find_treebanks(settings.golds, rule_file.grammar)
    dictionaries = read_dictionaries(
        replace(settings, golds=tuple(path for path in settings.golds if path not in treebanks.values())),
        rule_file.grammar,
    )
    for warning in dictionaries.warnings:
        reporter.note(warning)
    file = ResultsFile.open_for_writing(db)  # before the import, so that an unusable `db` fails early
    with file.close_on_error():
        for notice in file.notices:
            reporter.note(notice)
        if is_sample:
            _check_sample_replacement(file, name)
        with Workers(jobs, scheduler) as workers:
            loaded_corpus = read_corpus(rule_file, paths, workers, reporter, skip_bad_files, where)
            info = _build_run_info(name, rule_file, paths, loaded_corpus, is_sample, Path(db))
            with file.transaction(partial(_report_commit, reporter, name, load_run_metadata(file).get(name))):
                with store_observations(file, info, rule_file.grammar, loaded_corpus, workers, reporter):
                    reporter.progress("selecting", 0, 1)
                    build_run(file, info, settings, dictionaries, loaded_corpus.shards)
                test_corpora = {
                    gold: read_corpus(rule_file, (path,), workers, reporter) for gold, path in treebanks.items()
                }
                evaluate_treebanks(
                    file.connection, info.name, rule_file, test_corpora, loaded_corpus, workers, reporter.note
                )
                file.drop_temporary_tables()
        reporter.progress("selecting", 1, 1)
        for warning in [
            *file.get_warnings(info.observations_key),
            *get_evaluation_warnings(file.connection, info.name),
        ]:
            reporter.note(warning)
    return Results(file, info.name)


def build_run(
    file: ResultsFile, info: RunInfo, settings: Settings, dictionaries: Dictionaries, shards: Sequence[ShardRef] = ()
) -> None:
    """Store a run over observations that `file` already has, select its frames, build its entries and score it."""
    digest = compute_verdicts_digest(info.observations_key, settings)
    is_copied = copy_verdicts(file.connection, digest)
    set_id = add_run(file.connection, info, settings, dictionaries)
    store_parameters(file.connection, info.name, settings, info.token_count)
    run_selection(file.connection, info.name, set_id, settings, is_copied)
    insert_rows(file.connection, "stored_verdict_digests", info.name, [(digest,)] if digest else [])
    store_decisions(file.connection, info.name, normalize_decisions(file.connection, info.name, dictionaries.decisions))
    build_entries(file.connection, info.name, shards=shards)
    if any(dictionary.is_gold for dictionary in dictionaries.dictionaries):
        score_verbs(file.connection, info.name)


def _describe_run(metadata: RunMetadata) -> str:
    size = format_quantity(metadata.token_count, "token")
    return f"run `{metadata.run}` of {metadata.created:%Y-%m-%d %H:%M} UTC ({size})"


def _check_sample_replacement(file: ResultsFile, name: str) -> None:
    previous_run = load_run_metadata(file).get(name)
    if previous_run and not previous_run.is_sample:
        raise UsageError(
            f"{file.path} has {_describe_run(previous_run)}, which a run on the bundled sample does not replace;"
            " give the corpus with --corpus, or keep both with --name"
        )


def _report_commit(reporter: Reporter, name: str, replaced_run: RunMetadata | None) -> None:
    reporter.record_commit(name)
    if replaced_run:
        reporter.note(f"Replaced {_describe_run(replaced_run)}.")


def _apply_overrides(
    rule_file: RuleFile, is_sample: bool, gold: Paths, verbs: str | Path | None, calibrate: Paths
) -> tuple[RuleFile, Settings]:
    settings = rule_file.settings
    settings = replace(
        settings,
        golds=to_paths(gold) or settings.golds or (rule_file.sample_golds if is_sample else ()),
        calibrate=to_paths(calibrate) or settings.calibrate,
        verbs=Path(verbs) if verbs else settings.verbs,
    )
    if settings.calibrate:
        return _enable_calibration(rule_file, settings)
    if any(method.name == calibrated.METHOD.name for method in (settings.select, *settings.compare)):
        raise UsageError(f"`{calibrated.METHOD.name}` needs a dictionary to learn from; give one with --calibrate")
    return rule_file, settings


def _enable_calibration(rule_file: RuleFile, settings: Settings) -> tuple[RuleFile, Settings]:
    """Select the calibrated model, compare the rule file's method with it, and record the dependents."""
    rule_file = replace(rule_file, grammar=replace(rule_file.grammar, records_arguments=True))
    if settings.select.name != calibrated.METHOD.name:
        method = calibrated.METHOD.create_call()
        settings = replace(settings, select=method, compare=(settings.select, *settings.compare))
    return rule_file, settings


def _build_run_info(
    name: str, rule_file: RuleFile, paths: tuple[Path, ...], corpus: Corpus, is_sample: bool, db: Path
) -> RunInfo:
    return RunInfo(
        name=name,
        observations_key=compute_observations_key(rule_file.grammar, corpus),
        rules_file=str(rule_file.path.absolute()),
        rule_text=format_rule_text(rule_file),
        parameters=rule_file.parameters,
        corpus_paths=[str(path.absolute()) for path in paths],
        corpus_fingerprint=corpus.fingerprint,
        corpus_columns=list(rule_file.columns),
        token_count=corpus.token_count,
        sentence_count=corpus.sentence_count,
        is_sample=is_sample,
        rule_locations=[(rule, location.file, location.line) for rule, location in rule_file.grammar.counted_rules],
        locations={
            "working_directory": Path.cwd(),
            "results_directory": db.resolve().parent,
            "rule_files": list(rule_file.files),
        },
    )
