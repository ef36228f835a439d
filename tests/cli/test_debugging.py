import pytest

from valdsl.corpus.analyzers import morfeusz

DISAGREEING_PHRASE = "drewniany/drewniany/adj:sg:nom:m3:pos łyżkę/łyżka/subst:sg:acc:f"


def test_check_reports_failures_and_unused_names(cli, tmp_path):
    (tmp_path / "r.vrules").write_text(
        f'''use "tagsets/polish"
        let spare = []
        rule NP: [pos = adj]* [pos = subst] agree case
          test "{DISAGREEING_PHRASE}" => NP
          test "{DISAGREEING_PHRASE}" => no match
          test "{DISAGREEING_PHRASE}" => [] NP
          test "{DISAGREEING_PHRASE}" => cue "x: y"''',
        "utf-8",
    )
    output = cli("check", "r.vrules", status=1)
    assert "r.vrules:2: `let spare` is never used" in output
    assert "not the expected pattern\n    drewniany NP[łyżkę]" in output
    assert "NP matches, and must not" in output
    assert 'expected "x: y", but got no cue' in output
    assert "tests: 1 passed, 3 failed" in output


def test_check_skips_plain_text_tests_without_morfeusz(cli, monkeypatch):
    monkeypatch.setattr(morfeusz, "is_available", lambda: False)
    assert "skipped (plain sentences need Morfeusz or the rules' analyzer)" in cli("check", "g2")
    assert "form/lemma/tag" in cli("explain", "g2", "Mam psa.", status=2)
    assert "Lexicon:" in cli("run", "g2")


def test_explain_reports_failed_test_or_agreement(cli):
    output = cli("explain", "g2", f"{DISAGREEING_PHRASE} [bold]/x/interp", "--rule", "NP")
    assert "token 2 `łyżkę` passes `noun`, but no reading of it agrees" in output
    assert "token 3 `[bold]` fails `genitive`" in output
    assert "did you mean `NP`" in cli("explain", "g2", DISAGREEING_PHRASE, "--rule", "np", status=2)


@pytest.mark.skipif(not morfeusz.is_available(), reason="needs Morfeusz")
def test_plain_text_retains_all_readings_and_counts_ambiguous_verbs(cli, tmp_path):
    output = cli("explain", "g2", "Mam psa.")
    assert all(reading in output for reading in ("mieć fin", "mama subst", "mamić impt"))
    (tmp_path / "text.txt").write_text("Mam psa. Widzę łyżkę.", "utf-8")
    assert "possible verbs with other readings: 1" in cli("run", "g2", "--corpus", "text.txt")


def test_find_and_explain_use_the_corpus_of_the_run(cli, corpus):
    cli("run", "g2", "--corpus", corpus)
    line, count_message = cli("find", "g2", '[base = dać] [case = dat] "kanapkę"').splitlines()
    assert ("Matka [dała synowi kanapkę]." in line, count_message) == (True, "Matches: 1")
    assert "NP[kanapkę]" in cli("explain", "g2", "--at", line.split()[-1])
    assert "[Czekam na odpowiedź]" in cli("find", "g2", "V PP[prep.base = na]", "--limit", "0")
    assert "The first 2 matches" in cli("find", "g2", "--rule", "PP", "--limit", "2")
    assert "has no sentence 999" in cli("explain", "g2", "--at", "3.xml:999", status=2)


def test_check_reports_shadowed_lines_and_missing_attributes(cli, tmp_path, corpus):
    (tmp_path / "r.vrules").write_text('use "g2"\ncue V:\nNP[case = dat] -> "x"\n[rel = obj] -> "y"', "utf-8")
    for arguments in ((), ("--corpus", corpus)):
        output = cli("check", "r.vrules", *arguments)
        assert "r.vrules:3: this cue line never applies: it is shadowed by 2005-cues.vrules" in output
        assert "r.vrules:4: the rules test `rel`, which no token of the corpus has" in output
    assert "no token" not in cli("check", "ud")


def test_explain_shows_heads_relations_and_dependents_of_a_tree(cli):
    sentence = "Sent/send/VERB:Voice=Pass@0:root to/to/ADP@3:case Bo/Bo/PROPN@1:obl"
    lines = [" ".join(line.split()) for line in cli("explain", "ud", sentence).splitlines()]
    assert any(line.startswith("3 Bo 1 obl Bo PROPN") and "prep=2" in line for line in lines)
    assert "1 Sent send: np/acc+pp/to implied: np/acc" in lines
    assert "3 Bo: pp/to" in lines
    assert "rule file `english`" in cli("explain", "ud", sentence.replace("case", "prep"))
