import json

import pytest
from database.run_factory import create_cutoff, create_test_method, write_gold, write_run

from valdsl.database.results_file import ResultsFile

COUNTS = {
    ("dać", "np/acc+np/dat"): 30,
    ("bać się", "cp/że"): 2.5,
    ("spać", "<empty>"): 2,
    ("=1+1", "pp/w sprawie/gen"): 1,
    ("'@a", "-x"): 1,
    ('% a:"b"', "N4+R6(v)+pp/jako/acc+{a;b}"): 1,
    ("#tag", "infp+np/nom"): 1,
}


@pytest.fixture(autouse=True)
def results_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_run("results.duckdb", COUNTS)


def test_sql_prints_each_format(cli):
    query = "select verb, count from lexicon where count > 2 or verb like '=%'"
    assert cli("sql", query, "--format", "tsv") == "verb\tcount\n'=1+1\t1\nbać się\t2.5\ndać\t30\n"
    assert cli("sql", "select -1 as n, 'a,b' as t, null as u", "--format", "csv") == 'n,t,u\n-1,"a,b",\n'
    assert json.loads(cli("sql", query, "--format", "json"))[0] == {"verb": "=1+1", "count": 1}
    assert json.loads(cli("sql", "from evaluation", "--format", "json")) == []
    assert cli("sql", "select '[bold]' || chr(27) as text, 12 as n") == "text      n\n[bold]\ufffd  12\n"


def test_sql_is_read_only_without_write_option(cli):
    assert "add --write" in cli("sql", "create table mine (a int)", status=2)
    assert cli("sql", "--write", "create view mine as select 1 as a") == ""
    assert cli("sql", "from mine") == "a\n1\n"
    assert "lexicon" in cli("sql", "from lexcon", status=2)
    assert "no such results file" in cli("sql", "from lexicon", "--db", "absent.duckdb", status=1)
    assert "false" in cli("sql", "select current_setting('autoinstall_known_extensions')")


@pytest.mark.parametrize("format", ["tsv", "walenty"])
def test_export_round_trips_as_gold(cli, tmp_path, format):
    cli("export", "--format", format, "-o", "lexicon.txt")
    with ResultsFile.open_for_reading(
        write_run("results.duckdb", COUNTS, golds=(tmp_path / "lexicon.txt",))
    ) as results:
        assert set(results.fetch_rows("select verb, frame from dictionary_frames")) == set(COUNTS)
        assert results.fetch_rows("select distinct f from evaluation") == [(100,)]


def test_export_selects_run_and_format(cli):
    write_run("results.duckdb", {("iść", "<empty>"): 4}, "later")
    assert cli("export") == "verb\tframe\tcount\tscore\niść\t<empty>\t4\t1\n"
    assert len(json.loads(cli("export", "--run", "run", "--format", "json"))) == len(COUNTS)
    assert "dać: wątpliwy: _: : _: {np(str)} + {np(dat)}\n" in cli("export", "--run", "run", "--format", "walenty")
    assert "is the results file" in cli("export", "-o", "results.duckdb", status=2)


def test_tables_and_agreement_compare_golds(cli, tmp_path):
    assert "--gold" in cli("tables", status=1)
    assert "--gold twice" in cli("agreement", status=1)
    first_gold = write_gold(tmp_path / "one.tsv", ("dać", "np/acc+np/dat"), ("spać", "<empty>"))
    second_gold = write_gold(tmp_path / "two.tsv", ("dać", "np/acc"))
    comparisons = {
        "compare": (create_test_method("binomial", miscue=0.5),),
        "compare_cutoffs": (create_cutoff(10, 10),),
    }
    for grammar in ("g1", "g2"):
        write_run(
            "results.duckdb", COUNTS, grammar, rules=f"{grammar}.vrules", golds=(first_gold, second_gold), **comparisons
        )
    high_cutoff_table, low_cutoff_table = (table.splitlines() for table in cli("tables").strip().split("\n\n"))
    assert "frame >= 10, pair >= 10" in high_cutoff_table[0]
    assert [line.split() for line in low_cutoff_table[1:]] == [
        ["gold", "one", "one", "two", "two"],
        ["corpus", "corpus", "corpus", "corpus", "corpus"],
        ["grammar", "g1", "g2", "g1", "g2"],
        ["cutoffs", "<0,0>", "<0,0>", "<0,0>", "<0,0>"],
        ["mle", "100.00*", "100.00*", "0.00*", "0.00*"],
        ["binomial", "50.00", "50.00", "0.00*", "0.00*"],
    ]
    assert cli("agreement").splitlines()[3].split() == ["one", "two", "arguments", "50", "100", "66.67", "1"]


def test_export_refuses_to_overwrite_decisions_file(cli, tmp_path):
    (tmp_path / "mine.tsv").write_text(decisions := "dać\tinfp\taccept\n", "utf-8")
    (tmp_path / "r.vrules").write_text('use "g2" decisions "mine.tsv"')
    cli("run", "r.vrules")
    assert "the decisions file of run `r`" in cli("export", "-o", "mine.tsv", status=2)
    assert (tmp_path / "mine.tsv").read_text("utf-8") == decisions


def test_sql_run_option_filters_views(cli):
    cli("run", "g1", "--name", "it's")
    cli("run", "g2")
    query = "select distinct run from lexicon join statistics using (run)"
    assert cli("sql", query, "--run", "it's", "--format", "tsv").split() == ["run", "it's"]
