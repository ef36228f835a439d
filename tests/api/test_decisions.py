import pytest
from queries.tiny_language import RULES, TEXT, write_corpus

import valdsl
from valdsl.api.decisions import apply_decisions, get_decisions_path
from valdsl.dictionaries.decisions import Decision, save_decisions
from valdsl.entries.loader import load_entries


def run_rules(directory):
    return valdsl.run(directory / "tiny.vrules", directory / "corpus.conllu", db=directory / "results.duckdb", jobs=1)


@pytest.fixture
def results(tmp_path):
    (tmp_path / "tiny.vrules").write_text(RULES, "utf-8")
    write_corpus(tmp_path / "corpus.conllu", TEXT)
    with run_rules(tmp_path) as results:
        yield results


def record_decisions(results, *decisions):
    save_decisions(get_decisions_path(results), decisions)
    return apply_decisions(results)


def get_frames(results, verb):
    rows = results.lexicon.filter(f"verb = '{verb}'").select("frame, count, decided_by").fetchall()
    query = "select frame, count, decided_by from verb_frames where accepted and verb = ?"
    assert sorted(results.sql(query, verb).fetchall()) == sorted(rows)
    return rows


def test_rejected_label_passes_count_to_frame_without_it(results, tmp_path):
    assert record_decisions(
        results, Decision("SLEEP", "loc", False, "label"), Decision("give", "dat", False, "label")
    ) == [
        "give",
        "sleep",
    ]
    assert get_frames(results, "sleep") == [("<empty>", 9, "statistic")]
    assert get_frames(results, "give") == [("acc", 8, "statistic")]
    assert apply_decisions(results) == []
    assert get_frames(run_rules(tmp_path), "sleep") == [("<empty>", 9, "statistic")]


def test_frame_beneath_rejected_label_is_accepted_even_if_unobserved(results):
    record_decisions(results, Decision("give", "acc", False, "label"))
    assert get_frames(results, "give") == [("dat", 5, "user"), ("<empty>", 3, "user")]


def test_frame_decision_overrides_label_decision(results):
    record_decisions(results, Decision("give", "dat", False, "label"), Decision("give", "acc+dat", True))
    assert get_frames(results, "give") == [("acc+dat", 5, "user"), ("acc", 3, "statistic")]


def test_accepted_label_adds_its_commonest_frame(results):
    record_decisions(results, Decision("give", "loc", True, "label"), Decision("sleep", "dat", True, "label"))
    assert ("acc+loc", 1, "user") in get_frames(results, "give")
    assert ("dat", 0, "user") in get_frames(results, "sleep")


def get_schemata(results, verb):
    entries = load_entries(results.connection, results.run, [verb])
    return [(schema.text, schema.count, schema.decided_by) for entry in entries for schema in entry.schemata]


def test_schema_decisions_accept_edit_add_and_reject(results):
    assert get_schemata(results, "give") == [("{acc} + {dat}?", 9, "statistic")]
    record_decisions(results, Decision("give", "{dat}? + {acc}", True, "schema"))
    assert get_schemata(results, "give") == [("{dat}? + {acc}", 9, "user")]
    edited, idiom = "{acc} + {dat; loc}?", "{acc=way}"
    record_decisions(
        results,
        *(Decision("give", text, text in (edited, idiom), "schema") for text in ("{acc} + {dat}?", edited, idiom)),
    )
    assert get_schemata(results, "give") == [(edited, 9, "user"), (idiom, 0, "user")]
    record_decisions(results, Decision("sleep", get_schemata(results, "sleep")[0][0], False, "schema"))
    assert get_schemata(results, "sleep") == []


def test_removing_a_decision_restores_the_learned_entry(results):
    before, decision = get_schemata(results, "give"), Decision("give", "dat", False, "label")
    record_decisions(results, decision)
    assert [text for text, _, _ in get_schemata(results, "give")] == ["{acc}"]
    save_decisions(get_decisions_path(results), [], removed=[decision])
    apply_decisions(results)
    assert get_schemata(results, "give") == before


def test_readers_follow_edited_decisions_without_writing_to_results_file(results, tmp_path):
    path, db = get_decisions_path(results), tmp_path / "results.duckdb"
    results.close()
    stored = db.read_bytes()
    save_decisions(path, [Decision("give", "dat", False, "label")])
    with valdsl.open_results(db) as reopened:
        assert get_frames(reopened, "give") == [("acc", 8, "statistic")]
    assert valdsl.execute_sql("select label from entry_positions where verb = 'give'", db=db) == [("acc",)]
    assert db.read_bytes() == stored
