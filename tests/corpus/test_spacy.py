"""The spaCy analyzer. Tests that parse need `en_core_web_sm`, and are skipped without it. Inputs are model-written."""

import json
from importlib.util import find_spec

import pytest
from corpus.helpers import format_sentences, open_test_corpus, read_sentences, write_file

import valdsl
from valdsl.corpus.analyzers import spacy as analyzer
from valdsl.corpus.store import jobs
from valdsl.util.errors import UsageError

MODEL = "en_core_web_sm"
SPEC = f"spacy:{MODEL}"
needs_pipeline = pytest.mark.skipif(not (find_spec("spacy") and find_spec(MODEL)), reason=f"needs spaCy and {MODEL}")


@pytest.fixture
def text_path(tmp_path):
    return write_file(tmp_path / "a.txt", "She gave him a book. They didn't\ntalk about it.\n\nHe wants to leave.\n")


@needs_pipeline
def test_english_learns_from_raw_text_and_parses_once(text_path, monkeypatch):
    with valdsl.run("english", text_path, analyzer=SPEC, db=":memory:", jobs=1) as results:
        frames = dict(results.file.fetch_rows("select verb, frame from observations"))
    assert frames == {"give": "np/acc+np/dat", "talk": "pp/about", "want": "infp", "leave": "<empty>"}
    [explanation] = valdsl.explain("english", "She read the letter.", analyzer=SPEC)
    assert list(explanation.forms) == ["She", "read", "the", "letter", "."]
    monkeypatch.setattr(analyzer, "_load_pipeline", lambda model: pytest.fail("the text was parsed again"))
    [line] = valdsl.find("english", '[base = "talk"]', corpus=text_path, analyzer=SPEC)
    assert (line.left + line.match + line.right) == "They didn't talk about it."


@needs_pipeline
def test_interrupted_import_keeps_finished_parts(tmp_path, monkeypatch):
    sentences = [f"She bought {number} books." for number in range(2, 60)]
    path = write_file(tmp_path / "a.txt", "\n\n".join(sentences))
    monkeypatch.setattr(jobs, "TASK_BYTES", 300 * analyzer.SpacyAnalyzer.byte_cost)
    monkeypatch.setattr(analyzer, "_MAX_CACHED_WORDS", 0)  # also covers parsing in a memory zone
    split_paragraphs, calls = analyzer._split_paragraphs, []

    def interrupt_third_call(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return split_paragraphs(*arguments)

    monkeypatch.setattr(analyzer, "_split_paragraphs", interrupt_third_call)
    with pytest.raises(KeyboardInterrupt):
        open_test_corpus(path, analyzer=SPEC)
    corpus = open_test_corpus(path, analyzer=SPEC)
    assert [text.replace("|", "") for text in format_sentences(read_sentences(corpus))] == sentences
    assert len(calls) == 4 + 1  # the four parts, and the interrupted one again


@needs_pipeline
def test_pipeline_without_parser_gives_sentences_but_no_trees(text_path, tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "blank")
    spec = f"spacy:{tmp_path / 'blank'}"
    sentences = read_sentences(open_test_corpus(text_path, analyzer=spec))
    assert len(sentences) == 3
    assert {token.head for sentence in sentences for token in sentence} == {-1}
    with pytest.raises(UsageError, match="has no parser"):
        open_test_corpus(text_path, analyzer=spec, needs_trees=True)


@pytest.mark.parametrize(
    ("spec", "has_spacy", "message"),
    [
        ("spacy:xx_absent", False, r"pip install 'valdsl\[spacy\]'`, then `python -m spacy download xx_absent"),
        ("spacy:xx_absent", True, "not installed: run `python -m spacy download xx_absent`"),
        ("spacy:no/such/directory", True, "is not a spaCy pipeline"),
        ("spacy", True, "needs a pipeline's name"),
        ("fr_core_news_md", True, "write `morfeusz` or `spacy:MODEL`"),
        (None, True, "plain text has none: parse it with --analyzer"),
    ],
)
def test_missing_requirement_is_reported_with_its_command(text_path, monkeypatch, spec, has_spacy, message):
    monkeypatch.setattr(analyzer, "find_spec", lambda name: has_spacy)
    with pytest.raises(UsageError, match=message):
        open_test_corpus(text_path, analyzer=spec, needs_trees=True)


def test_version_changes_with_the_pipeline(tmp_path, monkeypatch):
    monkeypatch.setattr(analyzer, "find_spec", lambda name: True)
    write_file(tmp_path / "config.cfg", "")
    write_file(tmp_path / "meta.json", json.dumps({"lang": "en", "name": "own", "version": "1.0"}))
    version = analyzer.SpacyAnalyzer(str(tmp_path)).get_version()
    write_file(tmp_path / "parser/model", "retrained")
    assert version.startswith("en_own 1.0")
    assert analyzer.SpacyAnalyzer(str(tmp_path)).get_version() != version


@pytest.mark.parametrize(
    "text", ["It rains. " * 3000, "word " * 6000, "雨" * 30_000], ids=["sentences", "words", "characters"]
)
def test_long_paragraph_is_split_without_loss(text):
    pieces = list(analyzer._split_paragraphs([text + "\n"], 0))
    assert max(map(len, pieces)) <= analyzer._MAX_TEXT_LENGTH
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert "." not in text or all(piece.endswith(".") for piece in pieces)
