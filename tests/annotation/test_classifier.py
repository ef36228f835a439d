import math
import re

import pytest
from annotation.treebank_factory import (
    CZECH_SAMPLE,
    POLISH_SAMPLE,
    annotate_to_string,
    create_run,
    fetch_rows,
    format_sentence,
    parse_misc_columns,
    write_file,
)

import valdsl
from valdsl.dsl.loader import load_rules
from valdsl.selection import METHOD_CATALOG, argument_odds
from valdsl.selection.base import SelectionContext
from valdsl.util.errors import UsageError

ARG, ADJUNCT = "Valence=Arg", "Valence=Adjunct"


@pytest.mark.parametrize(
    ("rules", "verb", "frames"),
    [
        ("czech-2000", "dát", {"N1+N3+N4"}),
        ("czech", "mluvit", {"N1+R6(o)", "N1+R6(o)+R7(s)"}),
        ("ud", "czekać", {"pp/na/acc"}),
    ],
)
def test_shipped_rules_pass_their_tests_and_learn_from_their_sample(tmp_path, rules, verb, frames):
    checked = valdsl.check(rules)
    assert checked.passed > 5
    assert (checked.failed, checked.unused) == ([], ())
    db = create_run(rules, (), tmp_path / "results.duckdb")
    assert {frame for (frame,) in fetch_rows(db, f"select frame from lexicon where verb = '{verb}'")} - {
        "<empty>"
    } == frames
    scores = dict(fetch_rows(db, "select if(selected, 'selected', statistic), f from treebank_evaluation"))
    assert scores["selected"] > max(scores["baseline 1"], scores["baseline 2"])


@pytest.mark.parametrize(
    ("rules", "sample"), [("czech-2000", CZECH_SAMPLE), ("czech", CZECH_SAMPLE), ("ud", POLISH_SAMPLE)]
)
def test_gold_marks_do_not_affect_lexicon_or_annotations(tmp_path, rules, sample):
    def remove_gold_marks(text):
        text = re.sub(r"Arg=(Yes|No)\|", "", text).replace("\tAdv\t", "\tObj\t").replace("obl:arg", "obl")
        return re.sub(r"Arg=(Yes|No)", "_", text)

    unmarked = write_file(tmp_path / "blind.conllu", remove_gold_marks(sample.read_text("utf-8")))
    assert unmarked.read_bytes() != sample.read_bytes()
    marked_db, unmarked_db = (
        create_run(rules, sample, tmp_path / "a.duckdb"),
        create_run(rules, unmarked, tmp_path / "b.duckdb"),
    )
    assert fetch_rows(marked_db, "from lexicon") == fetch_rows(unmarked_db, "from lexicon")
    assert remove_gold_marks(annotate_to_string(rules, sample, marked_db)) == annotate_to_string(
        rules, unmarked, unmarked_db
    )


def test_longest_matching_frame_determines_arguments(tmp_path):
    corpus = [
        format_sentence("dát", "4", "3") * 6,
        format_sentence("dát", "4", "4 na") * 4,
        format_sentence("dát", "4") * 9,
    ]
    corpus.append(format_sentence("vzít", "4") * 4)
    decisions = write_file(tmp_path / "decisions.tsv", "verb\tframe\tdecision\ndát\tN2\taccept\n")
    rules = write_file(tmp_path / "mine.vrules", f'use "czech-2000"\ndecisions "{decisions.name}"\n')
    db = create_run(rules, write_file(tmp_path / "train.conllu", *corpus), tmp_path / "results.duckdb")
    expected = {
        ("dát", "6 v", "4", "3"): ["ValenceFrame=N3+N4", ADJUNCT, ARG, ARG],
        ("dát", "4 na", "4", "3"): ["ValenceFrame=N3+N4", ADJUNCT, ARG, ARG],  # on a tie, the more frequent frame
        ("dát", "4", "4"): ["ValenceFrame=N4", ARG, ADJUNCT],
        ("dát", "3"): ["ValenceFrame=<empty>", ADJUNCT],
        ("dát",): ["ValenceFrame=<empty>"],
        ("dát", "2"): ["ValenceFrame=N2", ARG],  # a frame from the decisions file
        ("vzít", "4"): [],  # below the verb cutoff
    }
    treebank = write_file(tmp_path / "test.conllu", *(format_sentence(*words) for words in expected))
    assert parse_misc_columns(annotate_to_string(rules, treebank, db)) == list(expected.values())


@pytest.fixture
def preposition_db(tmp_path):
    """One verb governs `na`; the others have it by chance."""
    corpus = [format_sentence("zaměřit", "6 na") * 30, format_sentence("zaměřit", "6 na", "6 v rok") * 5]
    corpus += [
        format_sentence(verb, "4") * 50 + format_sentence(verb, "4", "6 na stůl") for verb in ("číst", "psát", "mýt")
    ]
    return create_run("czech", write_file(tmp_path / "train.conllu", *corpus), tmp_path / "results.duckdb")


def test_argument_odds_counts_frames_without_adjuncts(preposition_db):
    lexicon = fetch_rows(
        preposition_db, "select verb, frame, count from lexicon where verb in ('zaměřit', 'číst') order by 1"
    )
    assert lexicon == [("zaměřit", "N1+R6(na)", 35), ("číst", "N1+N4", 51)]


def test_classification_uses_verb_aspect_partner_and_head_noun(preposition_db, tmp_path):
    expected = {
        ("zaměřit", "6 na cíl"): ["ValenceFrame=N1+R6(na)", ARG],
        ("zaměřovat", "6 na cíl"): ["ValenceFrame=N1+R6(na)", ARG],
        ("zaměřit", "6 na jaro"): ["ValenceFrame=N1", ADJUNCT],
        ("číst", "6 na cíl", "4"): ["ValenceFrame=N1+N4", ADJUNCT, ARG],
        ("neznat", "6 na cíl", "4"): ["ValenceFrame=N1+N4", ADJUNCT, ARG],
    }
    treebank = write_file(tmp_path / "test.conllu", *(format_sentence(*words) for words in expected))
    assert parse_misc_columns(annotate_to_string("czech", treebank, preposition_db)) == list(expected.values())


def test_log_odds_match_documented_formula(preposition_db):
    setup_sql = """
        create temp table odds_names as
        from values ('verb', 7, 'zaměřit'), ('label', 7, 'R6(na)') t(name_type, id, name);
        create temp table odds_dependents as
        select 1 as cue, -3 as distance, true as counted, 7 as verb_id, 7 as label_id, 'věc' as head, null::text as note
    """
    with valdsl.open_results(preposition_db) as results:
        connection = results.file.connection.execute(setup_sql)
        context = SelectionContext(
            connection, "czech", "argument_odds", load_rules("czech", methods=METHOD_CATALOG).settings.compare[0]
        )
        argument_odds.list_dependent_classes(context)
        argument_odds.compute_log_odds(context)
        odds = connection.execute("select log_odds from dependent_log_odds").fetchall()
    k, n, rate, phrase = 35, 35, 38 / 188, 34 / 37
    expected = math.log(0.3 / 0.7) + 0.8 * math.log((k + 1) / (n * rate + 1)) + 2.5 * k / (n + 3) + 1.5 * phrase - 1
    assert odds == [(pytest.approx(expected),)]


def test_stem_map_applies_first_changing_line_and_escapes_quotes(tmp_path):
    text = r"""
        use "czech/trees.vrules"
        cue verb: nominal -> "N"
        map stem: /(.*)/ -> "\\1"  /(d)'?at/ -> "\\1')--"  /d.*/ -> "other"
        select argument_odds
    """
    rules = write_file(tmp_path / "mine.vrules", text)
    corpus = write_file(tmp_path / "train.conllu", *(format_sentence(verb, "4") for verb in ("dát", "dělat", "číst")))
    db = create_run(rules, corpus, tmp_path / "results.duckdb")
    assert dict(fetch_rows(db, "select verb, stem from odds_verbs")) == {
        "dát": "d')--",
        "dělat": "other",
        "číst": "číst",
    }


def test_non_numeric_prior_is_rejected(tmp_path):
    rules = write_file(tmp_path / "mine.vrules", 'use "czech"\nmap prior: /N4/ -> "often"\n')
    with pytest.raises(UsageError, match='"often", and a prior is a number'):
        create_run(rules, CZECH_SAMPLE, tmp_path / "results.duckdb")


def test_own_compare_statement_does_not_change_annotations(tmp_path):
    rules = tmp_path / "mine.vrules"
    rules.write_text('use "czech"\ncompare binomial\n', "utf-8")
    query = "select place, argument from treebank_decisions order by all"
    with valdsl.run("czech", db=":memory:") as shipped, valdsl.run(rules, db=":memory:") as customized:
        assert customized.sql(query).fetchall() == shipped.sql(query).fetchall() != []
        assert ("argument_odds",) in customized.sql("select statistic from methods").fetchall()
