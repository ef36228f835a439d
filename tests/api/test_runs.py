import os
import signal
import subprocess
import sys

import pytest
from api.corpora import VALID_SENTENCE, write_conllu, write_xces_corpus

import valdsl
from valdsl.corpus.store import manifest
from valdsl.database.results_file import ResultsFile
from valdsl.extraction import observations


@pytest.fixture
def corpus(tmp_path):
    return write_xces_corpus(tmp_path / "corpus")


def fetch_all_views(results):
    with results:
        views = ("observations", "examples", "lexicon", "rule_hits", "skipped")
        return [sorted(results.relation(view).fetchall(), key=str) for view in views]


def fetch_frames(results, verb):
    return {frame for (frame,) in results.sql("select frame from lexicon where verb = ?", verb).fetchall()}


def test_sample_run_learns_expected_frames(tmp_path):
    with valdsl.run("g2", db=tmp_path / "r.duckdb") as results:
        assert fetch_frames(results, "dać") == {"np/acc+np/dat", "np/acc"}
        assert fetch_frames(results, "interesować się") == {"np/inst"}
        assert results.evaluation.filter("selected and measure = 'frames-np-pp'").select("f").fetchall()[0][0] > 60


def test_results_are_independent_of_job_count_and_jit(tmp_path, corpus, monkeypatch):
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 300)
    monkeypatch.setattr(observations, "should_run_natively", lambda *_: False)
    interpreted = fetch_all_views(valdsl.run("g2", corpus, db=tmp_path / "a.duckdb", jobs=1))
    monkeypatch.setattr(observations, "should_run_natively", lambda *_: True)
    assert fetch_all_views(valdsl.run("g2", corpus, db=tmp_path / "b.duckdb", jobs=3)) == interpreted
    assert all(interpreted)


def test_cluster_results_equal_local_results_after_worker_crash(tmp_path, corpus, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(manifest, "SHARD_TOKENS", 200)
    monkeypatch.setattr(observations, "should_run_natively", lambda *_: True)
    expected = fetch_all_views(valdsl.run("g2", corpus, db=tmp_path / "a.duckdb"))
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **addresses) as cluster:
        worker_pids = [cluster.workers[0].pid]

        class WorkerKillingReporter(valdsl.Reporter):
            def progress(self, stage, done, total):
                if stage == "matching" and worker_pids:
                    os.kill(worker_pids.pop(), signal.SIGKILL)

        results = valdsl.run(
            "g2",
            corpus,
            db=tmp_path / "b.duckdb",
            scheduler=cluster.scheduler_address,
            reporter=WorkerKillingReporter(),
        )
    assert not worker_pids
    assert fetch_all_views(results) == expected


def test_run_succeeds_while_previous_results_are_open(tmp_path):
    with valdsl.run("g1", db=tmp_path / "r.duckdb") as first, valdsl.run("g2", db=tmp_path / "r.duckdb") as second:
        assert (first.run, second.run) == ("g1", "g2")
        assert len(first.lexicon) < len(second.lexicon)


def test_example_spans_cover_verb_and_arguments(tmp_path):
    padding = " ".join(["i/i/conj"] * 30)
    path = write_conllu(
        tmp_path / "c.conllu",
        f"{padding} żółtą/żółty/adj:sg:acc:f:pos {' '.join(VALID_SENTENCE.split()[::-1])} {padding}",
    )
    with valdsl.run("g2", path, db=tmp_path / "r.duckdb") as results:
        [(text, spans)] = results.examples.select("text, spans").fetchall()
    assert text == "… i i i i żółtą łyżkę widzi i i i i …"
    assert {span["label"]: text[span["start"] : span["stop"]] for span in spans} == {
        None: "widzi",
        "np/acc": "żółtą łyżkę",
    }


def test_results_file_in_corpus_directory_stays_locked(corpus):
    with valdsl.run("g2", corpus, db=corpus / "out.db") as results:
        assert fetch_frames(results, "dać")
        second_process = subprocess.run(
            [sys.executable, "-m", "valdsl", "run", "g2", "--db", corpus / "out.db"], capture_output=True
        )
    assert b"in use by another program" in second_process.stderr


def test_in_memory_run_creates_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with valdsl.run("g2", db=":memory:") as results:
        assert "np/acc+np/dat" in valdsl.report(results)
        with ResultsFile.open_for_writing(":memory:") as other:
            assert other.list_runs() == []
        assert list(tmp_path.iterdir()) == []
