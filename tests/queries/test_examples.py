import shutil

import pytest
from queries.tiny_language import add_run

from valdsl.api.results import open_results
from valdsl.corpus.store.cache import Cache
from valdsl.dictionaries.decisions import Decision, format_example, save_decisions
from valdsl.queries.examples import find_examples, find_lexeme_examples, list_uses

TEXT = [
    *(f"Person{number} give:v Bob:dat books:acc" for number in range(5)),
    "Ala give:v alms:acc",
    "Ola give:v books:acc",
    "Ala not give:v alms:acc",
    "Ala bać:v się",
]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "cache"))
    with open_results(add_run(tmp_path, text=TEXT, gold="")) as results:
        yield results.file


def format_examples(examples):
    return [format_example(example.segments) for example in examples]


def test_uses_are_paged_in_corpus_order(file):
    page = list_uses(file, "run", "give", offset=4, limit=2)
    assert (page.total, page.has_corpus) == (7, True)
    assert format_examples(page.uses) == ["Person4 *give* [dat Bob] [acc books]", "Ala *give* [acc alms]"]
    beyond_last_page = list_uses(file, "run", "give", offset=7)
    assert (beyond_last_page.total, beyond_last_page.uses) == (7, [])
    assert list_uses(file, "run", "unknown").total == 0


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"frames": ["acc"]}, 2),
        ({"frames": ["acc"], "within": True}, 7),
        ({"frames": ["acc"], "negated": None}, 3),
        ({"label": "dat"}, 5),
        ({"label": "dat", "frames": ["acc"]}, 0),
        ({"filler": "books"}, 6),
        ({"filler": "books", "label": "dat"}, 0),
        ({"filler": "unknown"}, 0),
        ({"documents": ["unknown"]}, 0),
    ],
)
def test_uses_are_filtered(file, filters, expected):
    page = list_uses(file, "run", "give", **filters)
    assert page.total == len(page.uses) == expected


def test_uses_are_filtered_by_document_name(file):
    [(document,)] = file.fetch_rows("select distinct document from observations")
    assert list_uses(file, "run", "give", documents=[document]).total == 7


def test_examples_beyond_the_stored_ones_come_from_the_corpus_store(file):
    pair = ("give", "acc+dat")
    stored = find_examples(file, "run", {pair: 4}, read_corpus=False)[pair]
    examples = find_examples(file, "run", {pair: 4})[pair]
    assert (len(stored), len(set(examples)), examples[:2]) == (2, 4, stored)
    shutil.rmtree(Cache.from_environment().directory)
    assert find_examples(file, "run", {pair: 4})[pair] == stored
    page = list_uses(file, "run", "give", frames=["acc+dat"])
    assert (page.total, set(page.uses), page.has_corpus) == (2, set(stored), False)


def test_lexeme_examples_have_all_dependents(file):
    both, absent = ("give", (("acc", "books"), ("dat", "Bob"))), ("give", (("acc", "alms"), ("dat", "Bob")))
    examples = find_lexeme_examples(file, "run", {both: 9, absent: 9})
    assert (len(examples[both]), examples[absent]) == (5, [])


def test_lemma_particle_is_marked_with_its_verb(file):
    assert format_examples(list_uses(file, "run", "bać się").uses) == ["Ala *bać się*"]


def test_example_decisions_are_applied(tmp_path):
    accepted, rejected = "Eve *give* [acc apples]", "Ala  *give* [acc alms]"
    decisions = [Decision("give", "acc", text == accepted, "example", text) for text in (accepted, rejected)]
    save_decisions(tmp_path / "mine.tsv", decisions)
    with open_results(add_run(tmp_path, text=TEXT, gold="", rules='decisions "mine.tsv"')) as results:
        examples = find_examples(results.file, "run", {("give", "acc"): 3})["give", "acc"]
    assert format_examples(examples) == [accepted, "Ola *give* [acc books]"]
    assert [bool(example.place) for example in examples] == [False, True]
