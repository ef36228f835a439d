import itertools
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from corpus.helpers import format_xces, open_test_corpus, read_sentences, write_file

from valdsl.corpus.store import jobs as import_jobs
from valdsl.corpus.store.loader import ShardRef, open_corpus
from valdsl.util import workers as workers_module
from valdsl.util.errors import UsageError, ValdslError
from valdsl.util.workers import Workers


@pytest.mark.parametrize(("jobs", "threads"), [(1, False), (3, True), (2, False)])
def test_map_yields_results_and_errors_in_order(jobs, threads):
    with Workers(jobs) as workers:
        results = workers.map(int, [*map(str, range(50)), "x", "y"], threads=threads)
        assert list(itertools.islice(results, 50)) == list(range(50))
        with pytest.raises(ValueError, match="'x'"):
            next(results)


def test_map_bounds_pending_items():
    items = itertools.count()
    with Workers(2) as workers:
        assert next(workers.map(abs, items, threads=True)) == 0
    assert next(items) < 10


def test_killed_worker_raises_valdsl_error():
    with Workers(2) as workers, pytest.raises(ValdslError, match="worker process was killed"):
        list(workers.map(os._exit, [1, 1], threads=False))


def test_worker_ignores_sigint_and_modules_in_working_directory(tmp_path, monkeypatch):
    write_file(tmp_path / "pickle.py", "raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    environment = dict(os.environ)
    assert workers_module.run_in_subprocess(signal.getsignal, signal.SIGINT) == signal.SIG_IGN
    assert os.environ == environment


def test_scheduler_requires_cluster_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match="`cluster` extra"), Workers(scheduler="unused"):
        pass


def test_unresponsive_scheduler_times_out(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers_module, "_SCHEDULER_TIMEOUT", 0.3)
    with socket.socket() as unresponsive_socket:
        unresponsive_socket.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unresponsive_socket.getsockname()[1]}"
        with pytest.raises(ValdslError, match="no Dask scheduler answers"), Workers(scheduler=address):
            pass


def test_cluster_import_equals_local_import_after_worker_is_killed(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(import_jobs, "TASK_BYTES", 50_000)
    for index in range(20):
        write_file(tmp_path / f"corpus/{index}.xml", format_xces(f"w{index} a", "b"))
    local_corpus = open_test_corpus(tmp_path / "corpus")
    monkeypatch.setenv("VALDSL_CACHE", str(tmp_path / "shared"))
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **addresses) as cluster,
        Workers(scheduler=cluster.scheduler_address) as workers,
    ):
        pids_to_kill = [cluster.workers[0].pid]

        def kill_worker(done, total):
            if done and pids_to_kill:
                os.kill(pids_to_kill.pop(), 9)

        corpus = open_corpus([tmp_path / "corpus"], workers, progress=kill_worker)
        token_counts = [len(shard.words) for shard in workers.map(ShardRef.load, corpus.shards, threads=True)]
    assert not pids_to_kill
    assert (corpus.shards, corpus.fingerprint, sum(token_counts)) == (local_corpus.shards, local_corpus.fingerprint, 60)
    assert read_sentences(corpus) == read_sentences(local_corpus)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def test_documented_local_cluster_listens_only_on_loopback(tmp_path):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    manual = (Path(__file__).parents[2] / "docs/cluster.md").read_text(encoding="utf-8")
    scheduler_command, worker_command = re.findall(r"(?m)^(dask .*) &$", manual)
    port = find_free_port()
    commands = [f"{scheduler_command.replace(':8787', ':0')} --port {port}", worker_command.replace("8786", port)]
    with ExitStack() as stack:
        processes = []
        for command in commands:
            arguments = [sys.executable, "-m", *shlex.split(command)]
            process = stack.enter_context(subprocess.Popen(arguments, cwd=tmp_path, start_new_session=True))
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
            processes.append(psutil.Process(process.pid))
        with distributed.Client(f"tcp://127.0.0.1:{port}", timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        processes += [child for process in processes for child in process.children(recursive=True)]
        connections = [connection for process in processes for connection in process.net_connections()]
        assert {connection.laddr.ip for connection in connections if connection.status == psutil.CONN_LISTEN} == {
            "127.0.0.1"
        }
