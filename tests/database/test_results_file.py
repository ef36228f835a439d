import random
import signal
import sqlite3
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
from database.run_factory import add_observations, add_run, create_batch, create_run_info, create_test_method, write_run

from valdsl.api.runs import build_run
from valdsl.database.observation_sets import add_examples
from valdsl.database.results_file import ResultsFile
from valdsl.dictionaries.loader import Dictionaries
from valdsl.dsl.settings import Settings
from valdsl.extraction.batches import ARGUMENT_SCHEMA, EXAMPLE_SCHEMA
from valdsl.util.errors import DataError, UsageError

COUNTS = {("dać", "np/acc"): 3, ("spać", "<empty>"): 2}
SETTINGS = Settings(create_test_method("mle"))


@pytest.fixture
def path(tmp_path):
    return write_run(tmp_path / "results.duckdb", COUNTS, "first")


def fetch_lexicon(path):
    with ResultsFile.open_for_reading(path) as results:
        return results.fetch_rows("from lexicon")


def test_views_resolve_stored_ids_to_names(results):
    batch, summary = create_batch(COUNTS)
    location = {"document": 0, "sentence": 1, "token": 1}
    spans = [{"label": None, "start": 0, "stop": 3}, {"label": 0, "start": 4, "stop": 6}]
    example = location | {"verb": 0, "negated": False, "frame": 1, "text": "Daj to", "spans": spans}
    argument = location | {"dependent": 2, "label": 0, "head": 0, "counted": True}

    def iterate_batches():
        yield replace(batch, arguments=pa.Table.from_pylist([argument], ARGUMENT_SCHEMA))
        summary.hits, summary.skipped, summary.warnings = [7], {"two verbs": 4}, ["stray"]

    with results.transaction():
        add_observations(results, "key", ["a.xml"], iterate_batches(), summary)
        add_examples(results.connection, 1, [pa.Table.from_pylist([example], EXAMPLE_SCHEMA)])
        build_run(results, create_run_info(), SETTINGS, Dictionaries())
    assert results.fetch_rows("select verb, frame, place, text, spans[1].label, spans[2] from examples") == [
        ("dać", "np/acc", "a.xml:1:1", "Daj to", None, {"label": "np/acc", "start": 4, "stop": 6})
    ]
    query = "select verb, label, head from arguments join observations using (run, place)"
    assert results.fetch_rows(query) == [("dać", "np/acc", "to")]
    assert results.fetch_rows("from rule_hits") == [("run", "NP", "f", 3, 7)]
    assert results.fetch_rows("from skipped") == [("run", "two verbs", 4)]
    assert results.get_warnings("key") == ["stray"]


def test_fractional_weights_sum_to_whole_counts(results):
    batch, summary = create_batch({("dać", "np/acc"): 1 / 3})
    with results.transaction():
        add_observations(results, "key", ["text"], [batch] * 30, summary)
        build_run(results, create_run_info(), SETTINGS, Dictionaries())
    assert results.fetch_rows("select k_x, n_x, k_y, n_y from contingency") == [(10, 10, 0, 0)]


def test_runs_share_observations_and_replace_by_name(results):
    for name in ("o'ne", "two", "o'ne"):
        add_run(results, COUNTS, name)
    assert results.list_runs() == ["two", "o'ne"]
    assert results.resolve_run(None) == "o'ne"
    assert results.fetch_rows("select count(*) from stored_cues") == [(2,)]
    for name in ("o'ne", "two"):
        add_run(results, {("iść", "<empty>"): 1}, name)
    assert not results.has_observations(repr(COUNTS))
    assert results.fetch_rows("select run, verb from lexicon") == [("o'ne", "iść"), ("two", "iść")]
    with pytest.raises(UsageError, match="did you mean `two`"):
        results.resolve_run("twoo")


def test_run_without_observations_is_stored(results):
    add_run(results, {})
    assert results.fetch_rows("select observations from runs") == [(0,)]


def test_new_file_without_run_is_removed(tmp_path):
    with ResultsFile.open_for_writing(tmp_path / "new.duckdb"):
        pass
    assert list(tmp_path.iterdir()) == []


def test_stock_client_reads_every_view_and_user_relations_survive(path):
    with duckdb.connect(path) as client:
        client.execute("create table notes as select 'first' as run; create view mine as select verb from lexicon")
        client.execute("update valdsl_format set sql_digest = 'of another release'")
    write_run(path, {("iść", "<empty>"): 1}, "first")
    with duckdb.connect(config={"autoload_known_extensions": False}) as client:
        client.execute(f"attach '{path}' as other (read_only)")
        assert client.execute("from other.notes, other.mine").fetchall() == [("first", "iść")]
        for (view,) in client.execute("select view_name from duckdb_views where database_name = 'other'").fetchall():
            client.execute(f"from other.{view}").fetchall()


def test_reruns_do_not_grow_the_file(tmp_path):
    path, sizes = tmp_path / "results.duckdb", []
    batch, summary = create_batch(COUNTS)
    cues = batch.cues.take([0] * 130_000)
    cues = cues.set_column(
        cues.schema.get_field_index("weight"),
        "weight",
        pa.array([random.Random(1).random() + n for n in range(100)] * 1300),
    )
    for number in range(10):
        with ResultsFile.open_for_writing(path) as results, results.transaction():
            add_observations(results, str(number), ["text"], [replace(batch, cues=cues)], summary)
            build_run(results, create_run_info(key=str(number)), SETTINGS, Dictionaries())
        sizes.append(path.stat().st_size)
    assert max(sizes[5:]) <= 1.2 * max(sizes[:5])


def create_foreign_duckdb(path):
    duckdb.connect(path).execute("create table runs as select 1").close()


def create_sqlite(path):
    connection = sqlite3.connect(path)
    connection.execute("create table mine (a)")
    connection.close()


def create_newer_format(path):
    duckdb.connect(write_run(path, COUNTS)).execute("update valdsl_format set format_version = 999").close()


@pytest.mark.parametrize("open_results", [ResultsFile.open_for_writing, ResultsFile.open_for_reading])
@pytest.mark.parametrize(
    ("name", "create_file", "message"),
    [
        ("other.duckdb", create_foreign_duckdb, "not a valdsl results file"),
        ("other.db", create_sqlite, "not a valdsl results file"),
        ("notes.txt", lambda path: path.write_text("notes\n"), "not a valdsl results file"),
        ("gold.tsv", lambda path: path.write_text("a\tb\n1\t2\n"), "not a valdsl results file"),
        ("newer.duckdb", create_newer_format, "newer valdsl"),
    ],
)
def test_foreign_files_are_refused_and_unchanged(tmp_path, open_results, name, create_file, message):
    path = tmp_path / name
    create_file(path)
    expected = path.read_bytes()
    with pytest.raises(DataError, match=message):
        open_results(path)
    assert path.read_bytes() == expected
    assert list(tmp_path.iterdir()) == [path]


def start_process(code, path):
    """Start a process that runs `code`, and wait for its first line of output."""
    command = [sys.executable, "-c", code, str(path)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(command, cwd=Path(__file__).parents[1], text=True, **pipes)
    assert process.stdout.readline(), process.stderr.read()
    return process


def test_open_waits_for_briefly_held_lock(path):
    code = "import duckdb, sys, time; c = duckdb.connect(sys.argv[1]); print(flush=True); time.sleep(0.3); c.close()"
    holder = start_process(code, path)
    assert len(fetch_lexicon(path)) == 2
    holder.communicate()


def test_file_locked_by_another_process_is_refused(path, monkeypatch):
    monkeypatch.setattr("valdsl.database.connection.LOCK_TIMEOUT_SECONDS", 0.1)
    holder = start_process(
        "import duckdb, sys; c = duckdb.connect(sys.argv[1], True); print(flush=True); input()", path
    )
    with pytest.raises(DataError, match=rf"in use by another program \(process {holder.pid}\)"):
        ResultsFile.open_for_writing(path)
    holder.communicate("\n")


WRITER = """
import os, resource, signal, sys
from database.run_factory import *
signal.signal(signal.SIGINT, signal.default_int_handler)
batch, summary = create_batch({{(f"v{{n}}", "a"): n + 0.5 for n in range(1000)}})
with ResultsFile.open_for_writing(sys.argv[1]) as results, results.transaction():
    {before}
    add_observations(results, "new", ["text"], [batch] * 600, summary)
    settings = Settings(create_test_method("mle"))
    build_run(results, create_run_info("first", "new"), settings, read_dictionaries(settings))
    {after}
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("signal_name", "expected_error"), [("SIGKILL", ""), ("SIGINT", "KeyboardInterrupt")])
def test_killed_run_preserves_earlier_run(path, signal_name, expected_error):
    expected = fetch_lexicon(path)
    endless_query = (
        "print(flush=True); results.connection.execute('select sum(hash(range)) from range(1e15::bigint)').fetchall()"
    )
    writer = start_process(WRITER.format(before="", after=endless_query), path)
    with pytest.raises(subprocess.TimeoutExpired):
        writer.wait(0.2)
    writer.send_signal(getattr(signal, signal_name))
    try:
        assert writer.communicate(timeout=20)[1].strip().endswith(expected_error)
    finally:
        writer.kill()
    assert fetch_lexicon(path) == expected
    assert len(fetch_lexicon(write_run(path, COUNTS, "second"))) == 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_full_disk_preserves_earlier_run(path):
    expected = fetch_lexicon(path)
    limit = "print(flush=True); resource.setrlimit(resource.RLIMIT_FSIZE, [os.path.getsize(sys.argv[1])] * 2)"
    assert "the disk is full" in start_process(WRITER.format(before=limit, after=""), path).communicate()[1]
    assert fetch_lexicon(path) == expected


def test_error_in_batch_iterator_rolls_back(path):
    batch, summary = create_batch(COUNTS)

    def iterate_batches():
        yield batch
        raise DataError("bad corpus")

    with ResultsFile.open_for_writing(path) as results:
        with pytest.raises(DataError, match="bad corpus"), results.transaction():
            add_observations(results, "new", ["text"], iterate_batches(), summary)
        assert not results.has_observations("new")
        assert results.list_runs() == ["first"]
