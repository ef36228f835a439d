"""Trees in another annotation scheme than the rules'."""

import pytest

import valdsl
from valdsl.util.errors import DataError

RELATIONS = {
    "ud": ["nsubj", "root", "case", "obl"],
    "spacy_ud": ["nsubj", "ROOT", "case", "obl:arg"],
    "clearnlp": ["nsubj", "ROOT", "prep", "pobj"],
    "prague": ["Sb", "Pred", "AuxP", "Adv"],
    "tiger": ["sb", "ROOT", "mo", "nk"],
}


def format_tree(scheme):
    heads = [2, 0, 4, 2] if "ud" in scheme else [2, 0, 2, 3]
    words = zip(["we", "sit", "on", "grass"], ["PRON", "VERB", "ADP", "NOUN"], heads, RELATIONS[scheme], strict=True)
    rows = [
        f"{n}\t{form}\t{form}\t{pos}\t_\t_\t{head}\t{rel}\t_\t_\n" for n, (form, pos, head, rel) in enumerate(words, 1)
    ]
    return "".join(rows) + "\n"


def run_rules(tmp_path, rules, text):
    (tmp_path / "trees.conllu").write_text(text, "utf-8")
    with valdsl.run(rules, tmp_path / "trees.conllu", db=tmp_path / "r.duckdb") as results:
        return results.file.fetch_rows("select distinct verb, frame from observations order by all")


@pytest.mark.parametrize(
    ("rules", "scheme", "advice"),
    [
        ("ud", "clearnlp", "rule file `english`"),
        ("ud-nouns", "prague", "rule file `czech`"),
        ("ud", "tiger", "no shipped rule file"),
        ("english", "spacy_ud", "rule file `ud`"),
        ("czech", "ud", "rule file `ud`"),
        ("czech", "clearnlp", "rule file `english`"),
    ],
)
def test_foreign_relations_stop_the_run_with_advice(tmp_path, rules, scheme, advice):
    with pytest.raises(DataError, match=rf"(?s){advice}.*trees\.conllu, sentence 1, token"):
        run_rules(tmp_path, rules, format_tree(scheme))


@pytest.mark.parametrize(("rules", "scheme"), [("ud", "ud"), ("ud", "spacy_ud"), ("english", "clearnlp")])
def test_matching_schemes_give_equal_frames(tmp_path, rules, scheme):
    assert run_rules(tmp_path, rules, format_tree(scheme)) == [("sit", "pp/on")]


def test_few_foreign_relations_give_a_warning(tmp_path, capsys):
    assert ("sit", "pp/on") in run_rules(tmp_path, "ud", format_tree("ud") * 20 + format_tree("clearnlp"))
    assert "2 of 84 tokens" in capsys.readouterr().err
