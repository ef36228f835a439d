import json
import subprocess
import sys
from unicodedata import normalize

import pytest
from queries.tiny_language import HOSTILE, add_run
from rich.console import Console

from valdsl.api.entries import load_entries, load_entry, verb_entry
from valdsl.api.results import open_results
from valdsl.queries.examples import TextSegment, segment_text
from valdsl.util.text import sanitize_text


def test_show_verb_prints_counts_reasons_gold_and_examples(run_command, db):
    output = run_command("show", "give", "--db", db)
    accepted, rejected = output.split("Rejected: 1 frame")
    assert "give in run plain: 9 observations, and 1 negated" in accepted
    assert "acc+dat 5 55.6% 0.556 accepted by mle listed\nAla *give* [dat Bob] [acc books]" in accepted
    assert "acc 3 33.3% 0.333 accepted by mle part of a listed frame" in accepted
    assert "acc+loc 1 11.1% 0.111 0.200 rejected by mle not listed" in rejected
    assert "learned acc+dat\nnever seen dat+loc" in rejected


def test_show_prints_entry_above_frames(run_command, db):
    entry = run_command("show", "give", "--examples", 1, "--db", db).partition("give in run")[0]
    assert entry.splitlines()[:5] == [
        "give 9 uses",
        "1 {acc} + {dat}? 100%",
        "acc books, alms",
        "dat Bob",
        "Ala *give* [dat Bob] [acc books]",
    ]


def test_json_has_entry_and_frames(run_command, db):
    data = json.loads(run_command("show", "give", "--format", "json", "--db", db))
    [schema] = data["schemata"]
    assert (data["run"], data["verb"], schema["text"]) == ("plain", "give", "{acc} + {dat}?")
    assert schema["examples"][0]["text"] == "Ala give Bob books"
    assert (data["fillers"][0]["lemma"], data["fillers"][0]["count"]) == ("books", 5)
    assert sum(row["share"] for row in data["frames"]["accepted"] + data["frames"]["rejected"]) == pytest.approx(1)
    assert json.loads(run_command("show", "swim", "--format", "json", "--db", db))["schemata"] == []


def test_bulk_entries_equal_single_entries(db):
    with open_results(db) as results:
        entries = load_entries(results)
        assert [entry.verb for entry in entries] == ["bać się", "give", "sleep"]
        assert entries == [load_entry(results, entry.verb.upper()) for entry in entries]


def test_label_lookup_lists_verbs_or_filters_frames(run_command, db):
    output = run_command("show", "--label", "LOC", "--db", db)
    assert "loc in run plain: 7 observations" in output
    assert "sleep 6 66.7% loc\nAla *sleep* [loc home]" in output
    assert "give" not in output
    output = run_command("show", "give", "--label", "dat", "--db", db)
    assert "acc+dat 5" in output and "acc+loc" not in output


def test_all_uses_are_listed_and_filtered(run_command, tmp_path, monkeypatch):
    monkeypatch.setattr("valdsl.cli.show._USES_PER_PAGE", 4)
    db = add_run(tmp_path)
    assert run_command("show", "give", "--uses", "--db", db).count("*give*") == 9
    assert run_command("show", "give", "--uses", "--frame", "dat+acc", "--db", db).count("*give*") == 5
    assert run_command("show", "give", "--label", "acc", "--filler", "alms", "--db", db).count("[acc alms]") == 4


def test_lemma_is_found_in_earlier_run(run_command, tmp_path):
    add_run(tmp_path, name="first", text=["run:v"], gold="", corpus="first")
    db = add_run(tmp_path, name="second", text=["walk:v"], gold="", corpus="second")
    assert "run in run first" in run_command("show", "RUN", "--db", db)
    assert "run `second` has no verb `run`" in run_command("show", "run", "--run", "second", "--db", db, status=2)


def test_gold_frame_with_only_inherited_count_is_not_unseen(tmp_path):
    text = ["put:v it:acc here:loc", *["put:v"] * 9]
    db = add_run(tmp_path, text=text, rules="inherit frequency", gold="put\tacc\nput\tloc\n")
    with open_results(db) as results:
        entry = verb_entry(results, "put")
    [inherited] = [row for row in entry.frames.rejected if row.frame in ("acc", "loc")]
    assert (inherited.observed, inherited.count, inherited.golds) == (0, 1, {"gold": "listed"})
    assert [(row.status, row.matches) for row in entry.gold_frames if row.frame == inherited.frame] == [
        ("rejected", [inherited.frame])
    ]


@pytest.mark.parametrize("query", [["bać się"], ["bać", "się"], ["BAĆ", "Się"], [normalize("NFD", " bać  się")]])
def test_verb_lookup_ignores_case_spacing_and_unicode_form(run_command, db, query):
    assert "bać się in run plain: 2 observations" in run_command("show", *query, "--db", db)


@pytest.mark.parametrize("query", ["acc+dat", "dat+acc", "DAT + acc", "dat, acc", "dat acc"])
def test_frame_lookup_ignores_label_order(run_command, db, query):
    output = run_command("show", "--frame", query, "--db", db)
    assert "acc+dat in run plain: 5 observations" in output
    assert "give 5 55.6%" in output


def test_empty_frame_lookup_reports_limit(run_command, db):
    output = run_command("show", "--frame", "empty", "--limit", 1, "--db", db)
    assert "Accepted: 2 verbs; the 1 commonest" in output
    assert "sleep" in output and "bać" not in output
    assert "bać się" in run_command("show", "--frame", "<empty>", "--all", "--db", db)


def test_show_verb_with_frame_prints_one_pair(run_command, db):
    output = run_command("show", "give", "--frame", "acc", "--examples", 3, "--places", "--db", db)
    assert [line.split(":", 1)[1] for line in output.splitlines() if "*give*" in line] == ["6:2"]  # it is repeated
    assert "never seen with" in run_command("show", "give", "--frame", "loc", "--db", db)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (["slep"], "no verb `slep`; did you mean `sleep`?"),
        (["bac"], "did you mean `bać się`?"),
        (["--frame", "acc+dta"], "no frame `acc+dta`; did you mean `acc+dat`"),
        (["' or 1=1 --"], "no verb `' or 1=1 --`"),
        ([], "name a verb, or a frame"),
    ],
)
def test_unknown_name_gets_suggestions(run_command, db, query, message):
    assert message in run_command("show", *query, "--db", db, status=2)


def test_show_finds_gold_only_verb(run_command, db):
    assert "never seen loc" in run_command("show", "swim", "--db", db)


def test_show_works_without_gold(run_command, db):
    assert "acc+dat 5 55.6% 0.556 accepted by mle\n" in run_command("show", "give", "--run", "no_gold", "--db", db)


def test_user_decisions_are_marked_and_exempt_from_limit(run_command, db):
    accepted, rejected = run_command("show", "sleep", "--run", "decided", "--db", db).split("Rejected")
    assert "dat (yours) 0 0.0% accepted by the user" in accepted
    assert "loc (yours) 6 66.7% 0.667 0.200 rejected by the user" in rejected
    with open_results(db, "decided") as results:
        assert [row.frame for row in verb_entry(results, "sleep", rejected=0).frames.rejected] == ["loc"]


def test_unobserved_frame_uses_superframe_examples(run_command, tmp_path):
    (tmp_path / "mine.tsv").write_text("put\tacc+acc\taccept\n")
    text = ["put:v it:acc here:loc", "put:v it:acc him:dat", "put:v it:acc there:loc her:dat"]
    db = add_run(tmp_path, text=text, rules='cutoff pair >= 2 inherit frequency decisions "mine.tsv"')
    output = run_command("show", "put", "--db", db)
    assert "count passed to acc" in output
    with open_results(db) as results:
        examples = {row.frame: row.examples for row in verb_entry(results, "put").frames.accepted}
    assert examples["acc+acc"] == []
    with open_results(add_run(tmp_path, rules="cutoff pair >= 3 inherit frequency")) as results:
        [inherited] = verb_entry(results, "put", frame="acc", examples=3).frames.accepted
    assert (inherited.observed, inherited.count) == (0, 3)
    assert [example.frame for example in inherited.examples] == ["acc+dat", "acc+loc", "acc+dat+loc"]
    assert "*put* [acc it] [dat him] (within acc+dat)" in run_command("show", "put", "--frame", "acc", "--db", db)


def test_example_of_shared_cue_is_marked_for_each_frame(run_command, tmp_path):
    db = add_run(tmp_path, text=["sit:v home:loc"], rules='cue V: [case = loc] -> "a" | "b"', locatives="no")
    output = run_command("show", "sit", "--db", db)
    assert "a 0.5 50.0%" in output
    output = output.partition("sit in run")[2]
    assert (output.count("*sit* [a home]"), output.count("*sit* [b home]")) == (1, 1)


def test_segment_text_handles_overlapping_spans_and_verb_endings():
    spans = [("wide", 0, 15), (None, 4, 7), ("narrow", 10, 13)]
    assert segment_text(
        "Ala dałem kot x", [dict(zip(("label", "start", "stop"), span, strict=True)) for span in spans]
    ) == (
        TextSegment("Ala ", "wide"),
        TextSegment("dałem", is_verb=True),
        TextSegment(" ", "wide"),
        TextSegment("kot", "narrow"),
        TextSegment(" x", "wide"),
    )


@pytest.mark.parametrize("on_terminal", [False, True])
def test_show_escapes_corpus_text(run_command, hostile_db, monkeypatch, on_terminal):
    monkeypatch.setattr(Console, "is_terminal", on_terminal)
    monkeypatch.setattr(Console, "_detect_color_system", lambda console: None)  # so that any escape is the corpus's
    [run] = run_command("sql", "select run from runs where run <> 'none'", "--db", hostile_db).splitlines()[1:]
    for word in HOSTILE:
        output = sanitize_text(word)
        assert f"{output} *{output}* [acc {output}]" in run_command("show", "--db", hostile_db, "--", word)
    for arguments in (["show", "--frame", "acc"], ["candidates"], ["diff", "none", run]):
        printed = run_command(*arguments, "--db", hostile_db)
        assert "\x1b" not in printed
        assert all(f"*{sanitize_text(word)}*" in printed for word in HOSTILE)


def test_read_commands_do_not_import_heavy_libraries(db):
    program = f"""
import sys
from valdsl.cli.main import main
for command in ["show", "give"], ["candidates"], ["diff", "no_locatives", "plain", "--limit", "2"]:
    assert main([*command, "--db", {str(db)!r}]) == 0
sys.exit(sorted(set(sys.modules) & {{"numba", "scipy", "lark", "pyarrow"}}) or 0)
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
