"""The Morfeusz analyzer. All inputs are model-written."""

import textwrap

import pytest
from corpus.helpers import format_sentences, open_test_corpus, read_sentences, write_file

from valdsl.corpus.analyzers import morfeusz
from valdsl.corpus.store import jobs as import_jobs
from valdsl.util.errors import DataError, ValdslError

needs_morfeusz = pytest.mark.skipif(not morfeusz.is_available(), reason="Morfeusz has no wheel here")


STORY = (
    "Wczoraj wieczorem nasza sąsiadka opowiedziała wszystkim o tym, jak Anna Nowak znalazła w ogrodzie starą skrzynię. "
    "Nikt nie chciał jej wierzyć, dopóki nie pokazała zardzewiałego klucza i garści srebrnych monet z tamtych czasów."
)


@needs_morfeusz
def test_every_reading_is_kept_and_none_chosen():
    [[mam, _, _]] = morfeusz.analyze_text("Mam psa.")
    assert {"mieć", "mama", "mamić"} <= {reading.base for reading in mam.readings}
    assert not any(reading.chosen for reading in mam.readings)
    [words] = morfeusz.analyze_text("stał pośle :")
    assert {reading.base for word in words for reading in word.readings} == {"stać", "poseł", "posłać", ":"}


@needs_morfeusz
@pytest.mark.parametrize(
    "expected",
    [
        ["Miał|em coś|, ktoś kiedyś chciał|, żeby|m poszedł|."],
        ["Działam z udziałem psa|."],
        ["Prof|. Nowak mieszka przy ul|. Długiej od 1990 r|.", "Lubi ją|."],
        ["Przyszedł J|. Kowalski ok|. 5 rano|.", "12 osób spało|."],
        ["— Idziesz|? — spytał|.", "— Nie|!", "„|Dobrze|”|."],
    ],
)
def test_text_is_split_into_segments_and_sentences(expected):
    assert format_sentences(morfeusz.analyze_text(" ".join(expected).replace("|", ""))) == expected


@needs_morfeusz
def test_line_wrapping_and_hyphenation_do_not_change_tokens():
    expected = format_sentences(morfeusz.analyze_text(f"Tytuł\n{STORY}\n{STORY}"))
    assert len(expected) == 5
    for width in range(40, 80, 3):
        wrapped = textwrap.fill(STORY, width)
        assert format_sentences(morfeusz.analyze_text(f"Tytuł\n{wrapped}\n\n{wrapped}")) == expected
    assert format_sentences(morfeusz.analyze_text("Prze-\nczytał e-\nmail na\xadpis")) == ["Przeczytał e-mail napis"]


@needs_morfeusz
def test_split_file_gives_same_tokens_as_analyze_text(tmp_path, monkeypatch):
    text = f"{STORY} Wszyscy odpoczywali.\n" * 30
    monkeypatch.setattr(import_jobs, "TASK_BYTES", 64_000)
    write_file(tmp_path / "README.txt", "These are stories.")
    write_file(tmp_path / "story.txt", "\ufeff" + text.replace("\n", "\r\n"))
    assert read_sentences(open_test_corpus(tmp_path)) == morfeusz.analyze_text(text)


@needs_morfeusz
def test_text_without_sentence_boundaries_keeps_all_tokens(tmp_path):
    corpus = open_test_corpus(write_file(tmp_path / "a.txt", "przeczytany " * 200_000 + "x" * 5000))
    assert (corpus.token_count, corpus.sentence_count) == (200_001, 101)


def test_missing_morfeusz_is_reported(monkeypatch):
    monkeypatch.setattr(morfeusz, "is_available", lambda: False)
    morfeusz._load_morfeusz.cache_clear()
    with pytest.raises(ValdslError, match="needs Morfeusz"):
        morfeusz.analyze_text("niewidzianesłowo")


@needs_morfeusz
@pytest.mark.parametrize(
    ("extracted", "expected"),
    [
        ("\ufb01rma o\ufb01 ara \ufb02aga", "firma ofiara flaga"),
        ("\uff4b\uff4f\uff54\uff0c pies\xa0i\u202fmysz", "kot, pies i mysz"),
        ("ksi \u02db a\u02d9zka ksia\u02dbz\u02d9ka \xb4swiat mo\xb4c pisa\xb4c", "książka książka świat móc pisać"),
        ("na\u202cpis do\xad \nmek e\u2011mail", "napis domek e-mail"),
        ("Ma dom\xb9 i 5 m\xb2…", "Ma dom i 5 m\xb2…"),
    ],
)
def test_pdf_characters_are_normalized(extracted, expected):
    assert " ".join(format_sentences(morfeusz.analyze_text(extracted))).replace("|", "") == expected


@needs_morfeusz
def test_text_in_another_language_is_rejected(read_corpus):
    english = "Nobody knew where the children had hidden those letters, although many people were still looking."
    with pytest.raises(DataError, match="not Polish"):
        read_corpus(english)
    polish = f"John Smith napisał wtedy 12 listów, które zaczynały się zawsze tymi samymi słowami: „{english}”"
    assert len(read_corpus(polish)) == 1
