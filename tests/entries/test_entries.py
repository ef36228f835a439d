"""Entries learned from an artificial corpus, in which a word's tag is its label."""

import math

import pytest

import valdsl
from valdsl.dictionaries.schemata import Filler
from valdsl.entries.builder import build_entries
from valdsl.entries.loader import load_entries
from valdsl.util.errors import ValdslError

RULES = """
tagset labels:
  class personal, neutral, infinitive, nom, acc, dat, for, into, onto, about, that, correlate, governor
columns orth, base, tag
let verb = [pos in (personal, neutral, infinitive)]

cue verb:
  add subject "nom" if [pos = personal]
  add subject nothing if [pos != infinitive]
  add aspect "perfective" if [base = give]
  [pos = nom] -> subject "nom"
  [pos = correlate] -> "about" note "correlate that"
  [pos = governor] -> "acc" note "governs that"
  [] -> "{pos}"

map position: /that/ -> "clause"  /into|onto/ -> "goal"
map position_pair: /clause\\+for/ -> "alternate"
map lexeme: /it/ -> "never"  /self/ -> "second"
select mle(0.05)
"""
NOUNS = [f"noun{index}" for index in range(12)]
# A word is lemma/tag, or a tag alone, whose lemma then varies from sentence to sentence.
CLAUSES = {
    "ask/personal acc for": 12,
    "ask/personal for": 12,
    "ask/personal acc that": 12,
    "give/personal acc dat": 12,
    "give/infinitive acc dat": 12,
    "put/personal acc into": 12,
    "put/personal acc onto": 12,
    "link/personal into onto": 12,
    "read/personal acc": 12,
    "nom read/neutral": 12,
    "lack/neutral dat acc": 24,
    "nom follow/neutral about": 12,
    "follow/neutral about that": 12,
    "talk/personal about": 12,
    "talk/personal it/correlate": 8,
    "talk/personal that": 12,
    "pay/personal acc": 24,
    "pay/personal attention/acc onto": 12,
    "have/personal acc": 24,
    "have/personal hope/governor": 12,
    "doubt/personal it/acc": 12,
    "follow/neutral dat for": 60,
    "follow/neutral dat for that": 2,
    "cause/personal acc": 24,
    "stay/personal acc": 120,
    "stay/personal dat": 18,
    "stay/personal for": 18,
    "stay/personal dat for": 4,
    "cause/personal self/dat trouble/acc": 12,
}


def write_corpus(directory):
    directory.mkdir()
    for index, noun in enumerate(NOUNS):
        sentences = []
        for clause, count in CLAUSES.items():
            words = [word.split("/") if "/" in word else (noun, word) for word in clause.split()]
            sentence = "".join(f"{lemma}s\t{lemma}\t{tag}\n" for lemma, tag in words)
            sentences += [f"<s>\n{sentence}</s>\n"] * len(range(index, count, len(NOUNS)))
        (directory / f"{noun}.vert").write_text("".join(sentences), "utf-8")
    return directory


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    directory = tmp_path_factory.mktemp("entries")
    (directory / "run.vrules").write_text(RULES, "utf-8")
    with valdsl.run(directory / "run.vrules", write_corpus(directory / "corpus"), db=":memory:", jobs=1) as results:
        yield results.file.connection


def format_entry(connection, verb):
    [entry] = load_entries(connection, "run", [verb])
    return [schema.text for schema in entry.schemata]


@pytest.mark.parametrize(
    ("verb", "expected"),
    [
        ("ask", ["subj{nom} + {acc}? + {for; that}"]),
        ("give", ["subj{nom} + {acc} + {dat}"]),
        ("put", ["subj{nom} + {acc} + {into; onto}"]),
        ("link", ["subj{nom} + {into; onto} + {onto}"]),
        ("read", ["subj{nom} + {acc}?"]),
        ("lack", ["{acc} + {dat}"]),
        ("follow", ["{dat} + {for}", "subj{nom; that} + {about}"]),
        ("talk", ["subj{nom} + {about; that; about(that)}"]),
        ("pay", ["subj{nom} + {acc} + {onto}?", "subj{nom} + {acc=attention} + {onto}"]),
        ("have", ["subj{nom} + {acc}", "subj{nom} + {acc=hope} + {that}"]),
        ("cause", ["subj{nom} + {acc} + {dat}?", "subj{nom} + {acc=trouble} + {dat=self}"]),
        ("doubt", ["subj{nom} + {acc}"]),
        ("stay", ["subj{nom} + {acc}", "subj{nom} + {dat}", "subj{nom} + {for}"]),
    ],
)
def test_schemata(connection, verb, expected):
    assert format_entry(connection, verb) == expected


def list_fillers(connection, verb):
    """Return the filler with the highest logDice for each label of `verb`."""
    query = """
        select distinct on (function, label) function, label, lemma, count, log_dice from fillers where verb = ?
        order by function, label, log_dice desc, lemma
    """
    return [Filler(*row) for row in connection.execute(query, [verb]).fetchall()]


def test_idiom_uses_are_not_counted_twice(connection):
    [entry] = load_entries(connection, "run", ["pay"])
    assert [(schema.count, schema.idiom) for schema in entry.schemata] == [(24, False), (12, True)]
    assert sum(schema.share for schema in entry.schemata) == pytest.approx(1)


def test_entries_have_aspect_and_subjectless_flag(connection):
    give, lack = load_entries(connection, "run", ["lack", "give", "absent"])
    assert (give.count, give.aspects, give.schemata[0].subjectless) == (24, ["perfective"], False)
    assert (lack.aspects, lack.schemata[0].subjectless) == ([], True)


def test_fillers_have_log_dice_and_include_subjects(connection):
    best_object, *_ = list_fillers(connection, "pay")
    assert (best_object.label, best_object.lemma, best_object.count) == ("acc", "attention", 12)
    assert best_object.log_dice == pytest.approx(14 + math.log2(2 * 12 / (36 + 12)), abs=1e-3)
    assert [(filler.function, filler.label) for filler in list_fillers(connection, "read")] == [
        ("subj", "nom"),
        (None, "acc"),
    ]


def test_rebuild_applies_decisions_also_to_unobserved_verbs_and_labels(connection):
    connection.begin()
    connection.execute(
        "insert into decisions by name select 'run' as run, * from (values ('ask', 'acc+that', false),"
        " ('new', 'acc+unseen', true)) as decided (verb, frame, accepted)"
    )
    build_entries(connection, "run", ["ask", "new"])
    entries = format_entry(connection, "ask"), format_entry(connection, "new")
    connection.rollback()
    assert entries == (["subj{nom} + {acc}? + {for}"], ["subj{nom} + {acc} + {unseen}"])


def test_rebuild_of_some_verbs_equals_full_build(connection):
    expected = load_entries(connection, "run")
    build_entries(connection, "run", ["pay", "follow", "give"])
    assert load_entries(connection, "run") == expected


def test_idiom_examples_are_stored_with_their_fixed_form(tmp_path, monkeypatch):
    (tmp_path / "run.vrules").write_text(RULES, "utf-8")
    corpus = write_corpus(tmp_path / "corpus")
    (corpus / "variant.vert").write_text("<s>\npays\tpay\tpersonal\nAttention\tattention\tacc\n</s>\n", "utf-8")
    with valdsl.run(tmp_path / "run.vrules", corpus, db=":memory:", jobs=1) as results:
        [idiom] = [schema for schema in valdsl.load_entry(results, "pay", examples=5).schemata if schema.idiom]
        monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "empty"))
        [stored] = [schema.examples for schema in valdsl.load_entry(results, "pay").schemata if schema.idiom]
    assert (len({example.text for example in idiom.examples}), idiom.examples[:2]) == (5, stored)
    assert [[segment.label for segment in example.segments if segment.label] for example in stored] == [
        ["acc", "onto"]
    ] * 2
    assert all(example.text.startswith("pays attentions ") for example in stored)


def test_formula_is_no_idiom(tmp_path):
    (tmp_path / "run.vrules").write_text(RULES, "utf-8")
    corpus = write_corpus(tmp_path / "corpus")
    for index, path in enumerate(sorted(corpus.iterdir())):
        sentences = path.read_text("utf-8").split("<s>\n")[1:]
        filler = "its\tit\tnom\n"
        prefixes = ["" if "hope" in text else filler * (index + 12 * ("attention" in text)) for text in sentences]
        path.write_text("".join(map("<s>\n{}{}".format, prefixes, sentences)), "utf-8")
    with valdsl.run(tmp_path / "run.vrules", corpus, db=":memory:", jobs=1) as results:
        lexemes = results.file.fetch_rows("select distinct lexeme from entry_positions where lexeme is not null")
    assert sorted(lexemes) == [("attention",), ("self",), ("trouble",)]


def test_idioms_are_reused_until_their_inputs_change(tmp_path):
    rules, corpus = tmp_path / "run.vrules", write_corpus(tmp_path / "corpus")

    def rerun_and_mark_forms(text):
        rules.write_text(text, "utf-8")
        with valdsl.run(rules, corpus, db=tmp_path / "results.duckdb", jobs=1) as results:
            forms = results.file.fetch_rows("select distinct form from stored_positions where form is not null")
            results.file.connection.execute("update stored_idiom_alternatives set form = upper(form)")
        return {form for (form,) in forms}

    assert "hopes" in rerun_and_mark_forms(RULES)
    assert "HOPES" in rerun_and_mark_forms(RULES + "cutoff pair >= 2")
    rules_without_hope = RULES.replace("/it/", "/it|hope/")
    assert rerun_and_mark_forms(rules_without_hope) == {"attentions", "selfs", "troubles"}
    for path in corpus.iterdir():
        path.write_text(path.read_text("utf-8").replace("attention", "visit"), "utf-8")
    assert rerun_and_mark_forms(rules_without_hope) == {"visits", "selfs", "troubles"}


@pytest.mark.parametrize("rules", ["polish", "g2", "ud", "czech"])
def test_every_lexicon_frame_and_label_is_in_a_schema(rules):
    with valdsl.run(rules, db=":memory:") as results:
        entries = load_entries(results.file.connection, rules)
        lexicon = results.file.fetch_rows("select verb, frame, labels_of(frame) from lexicon")
    schemata = {
        (entry.verb, frame): schema for entry in entries for schema in entry.schemata for frame in schema.frames
    }
    assert len(schemata) == len(lexicon) > 0
    for verb, frame, labels in lexicon:
        positions = schemata[verb, frame].positions
        assert set(labels) <= {alternative.label for position in positions for alternative in position.alternatives}


def test_subject_with_template_field_is_rejected(tmp_path):
    (tmp_path / "bad.vrules").write_text(RULES.replace('-> subject "nom"', '-> subject "{pos}"'), "utf-8")
    with pytest.raises(ValdslError, match="fixed string"):
        valdsl.check(tmp_path / "bad.vrules")
