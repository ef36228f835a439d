"""Analyzers, which convert plain text to tokens, and their registry."""

from os.path import expanduser
from pathlib import Path
from pkgutil import resolve_name

from valdsl.corpus.analyzers.base import Analyzer
from valdsl.util.errors import UsageError, format_suggestion

DEFAULT_ANALYZER = "morfeusz"

# Classes are imported on demand, so that a run on a stored corpus loads no analyzer's libraries. A constructor takes
# a model name, which may be empty, and must be cheap: format detection calls it for each plain text file.
ANALYZERS = {
    "morfeusz": "valdsl.corpus.analyzers.morfeusz:MorfeuszAnalyzer",
    "spacy": "valdsl.corpus.analyzers.spacy:SpacyAnalyzer",
}


def _parse_spec(spec: str) -> tuple[str, str]:
    name, _, model = (part.strip() for part in spec.partition(":"))
    if name.lower() not in ANALYZERS:
        hint = format_suggestion(name, ANALYZERS) or "; write `morfeusz` or `spacy:MODEL`"
        raise UsageError(f"unknown analyzer `{name}`{hint}")
    return name.lower(), model


def resolve_analyzer(spec: str, base_directory: Path = Path()) -> str:
    """Return `spec` in canonical form. A model that is a directory, relative to `base_directory`, becomes absolute."""
    name, model = _parse_spec(spec)
    if model and (directory := base_directory / expanduser(model)).is_dir():  # noqa: PTH111
        model = str(directory.resolve())
    return f"{name}:{model}" if model else name


def create_analyzer(spec: str = DEFAULT_ANALYZER) -> Analyzer:
    """Return the analyzer for `spec`, which is `NAME` or `NAME:MODEL`."""
    name, model = _parse_spec(spec)
    analyzer: Analyzer = resolve_name(ANALYZERS[name])(model)
    return analyzer


def get_analyzer_version(spec: str = DEFAULT_ANALYZER) -> str:
    """Return the analyzer's name, model and version, which key its tokens in the corpus store."""
    name, model = _parse_spec(spec)
    return f"{name}:{Path(model).name} {create_analyzer(spec).get_version()}"
