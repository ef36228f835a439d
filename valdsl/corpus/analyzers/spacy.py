"""The spaCy analyzer. Tokens are stored as if the pipeline's output had been read from CoNLL-U.

spaCy takes seconds to import, so only the functions that parse import it. The checks read the pipeline's files.
"""

import json
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import lru_cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

from xxhash import xxh3_64

from valdsl.corpus.analyzers.base import Analyzer
from valdsl.corpus.analyzers.prose import PARAGRAPH_BREAK, replace_compatibility_characters, split_words
from valdsl.util.errors import UsageError

if TYPE_CHECKING:
    from valdsl.corpus.blocks import Block

_MAX_TEXT_LENGTH = 10_000  # characters; a longer paragraph is split, since the parser's memory grows with it
_BATCH_LENGTH = 20_000  # characters in one call of the pipeline
_MAX_CACHED_WORDS = 100_000
_TEXT_SPLIT_PATTERNS = [re.compile(rf"(?s).+{end}") for end in (r"[.!?…][\"”»’]? (?=[^a-z])|.+[。！？]", " ", "")]
_UNUSED_COMPONENTS = ("ner", "entity_ruler", "entity_linker", "spancat", "textcat", "textcat_multilabel")
_INSTALL_SPACY = "pip install 'valdsl[spacy]'"

_pipeline_lock = threading.Lock()  # the threads of a Dask worker share one pipeline


class _PipelineFiles(NamedTuple):
    directory: Path  # with `config.cfg`
    meta: dict[str, Any]


class SpacyAnalyzer(Analyzer):
    # The first of these that occurs: a blank line, a sentence end at a line end, any sentence end.
    sentence_pattern = re.compile(
        rb"(?s)\A(?:.{0,30000}?\n[ \t\r]*\n|.{0,30000}?(?:[.!?]|\xe3\x80\x82)\r?\n(?![a-z])|.*?[a-z]{3}[.!?] (?=[A-Z]))"
    )
    byte_cost = 1024

    def __init__(self, model: str) -> None:
        if not model:
            raise UsageError("the analyzer `spacy` needs a pipeline's name or directory, as in `spacy:en_core_web_sm`")
        self._model = model

    def check_requirements(self, needs_trees: bool) -> None:
        meta = _find_pipeline(self._model).meta
        if needs_trees and not meta.get("labels", {}).get("parser") and "parser" not in meta.get("pipeline", ()):
            raise UsageError(
                f"these rules need dependency trees, and the spaCy pipeline `{self._model}` has no parser: choose one "
                "that has at https://spacy.io/models, and install it with `python -m spacy download MODEL`"
            )

    def get_version(self) -> str:
        directory, meta = _find_pipeline(self._model)
        digest = xxh3_64()
        if directory == Path(self._model):  # a user's own pipeline is often retrained under the same version
            for path in sorted(filter(Path.is_file, directory.rglob("*"))):
                status = path.stat()
                digest.update(f"{status.st_size} {status.st_mtime_ns} ".encode())
        return f"{meta.get('lang')}_{meta.get('name')} {meta.get('version')} {digest.hexdigest()}"

    def analyze_document(self, chunks: Iterable[str], line_width: int) -> Iterator["Block"]:
        from valdsl.corpus.analyzers.spacy_docs import convert_docs

        with _pipeline_lock:
            nlp = _load_pipeline(self._model)
        for texts in _batch_texts(_split_paragraphs(chunks, line_width)):
            # A memory zone frees the batch's new words, but also disables the tokenizer's cache for them.
            with _pipeline_lock, nlp.memory_zone() if len(nlp.vocab) > _MAX_CACHED_WORDS else nullcontext():
                block = convert_docs(list(nlp.pipe(texts, batch_size=len(texts))))
            yield block


def _find_pipeline(model: str) -> _PipelineFiles:
    """Locate `model`, a directory or an installed package. Raise UsageError with the command that installs it."""
    is_name = model.isidentifier()
    download = f"python -m spacy download {model}"
    spec = find_spec(model) if is_name and _is_installed(model) else None
    directory = Path(spec.origin).parent if spec and spec.origin else Path(model)
    if not find_spec("spacy"):
        commands = f"`{_INSTALL_SPACY}`" + (f", then `{download}`" if is_name and not spec else "")
        raise UsageError(f"the analyzer `spacy:{model}` needs spaCy, which is not installed: run {commands}")
    if is_name and not spec:
        raise UsageError(f"the spaCy pipeline `{model}` is not installed: run `{download}`")
    # A package keeps its pipeline in a subdirectory.
    configs = [path for path in (directory / "config.cfg", *directory.glob("*-*/config.cfg")) if path.is_file()]
    try:
        return _PipelineFiles(configs[0].parent, json.loads(configs[0].with_name("meta.json").read_bytes()))
    except (IndexError, OSError, ValueError):
        raise UsageError(f"`{model}` is not a spaCy pipeline: it has no readable config.cfg and meta.json") from None


def _is_installed(package: str) -> bool:
    return next(iter(metadata.distributions(name=package)), None) is not None


@lru_cache(1)
def _load_pipeline(model: str) -> Any:
    directory = _find_pipeline(model).directory
    import spacy

    try:
        nlp = spacy.load(model if model.isidentifier() else directory, exclude=_UNUSED_COMPONENTS)
    except (ImportError, OSError, ValueError) as error:
        raise UsageError(f"spaCy cannot load the pipeline `{model}`: {error}") from None
    if "parser" not in nlp.pipe_names:
        if "senter" in nlp.disabled:
            nlp.enable_pipe("senter")
        elif not {"senter", "sentencizer"} & set(nlp.pipe_names):
            nlp.add_pipe("sentencizer")
    return nlp


def _split_paragraphs(chunks: Iterable[str], line_width: int) -> Iterator[str]:
    """Yield paragraphs with single spaces, or pieces of them with at most `_MAX_TEXT_LENGTH` characters."""
    chunks = (normalize("NFC", replace_compatibility_characters(chunk, _accept_word)) for chunk in chunks)
    text = ""
    for words in split_words(chunks, line_width, _accept_word):
        ends_paragraph = words[-1:] == [PARAGRAPH_BREAK]
        text, start = " ".join([text, *words]).strip(), 0
        while len(text) - start > _MAX_TEXT_LENGTH:
            matches = (pattern.match(text, start, start + _MAX_TEXT_LENGTH) for pattern in _TEXT_SPLIT_PATTERNS)
            match = next(filter(None, matches))
            yield match[0].strip()
            start = match.end()
        text = text[start:].strip()
        if ends_paragraph and text:
            yield text
            text = ""
    if text:
        yield text


def _accept_word(word: str) -> bool:
    """Stand in for a dictionary, so that a word hyphenated at a line end is always joined."""
    return True


def _batch_texts(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    length = 0
    for text in texts:
        batch.append(text)
        if (length := length + len(text)) >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
