"""Imports in real processes that are interrupted, run out of disk space or run concurrently."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from corpus.helpers import format_sentences, format_xces, open_test_corpus, read_sentences, write_file

from valdsl.corpus.store.cache import Cache

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
FILE_COUNT = 30

# Deliberately has no `__main__` guard: users' scripts need none.
SCRIPT = """
import resource, sys, time
from valdsl.corpus.store import jobs as import_jobs
from valdsl.corpus.store.loader import open_corpus
from valdsl.util.errors import ValdslError
from valdsl.util.workers import Workers, configure_process

def progress(done, total):
    if done and sys.argv[2] == "stall":
        print(flush=True)
        time.sleep(60)

import_jobs.TASK_BYTES = 50_000
if sys.argv[-1] == "fork":
    configure_process()
if sys.argv[2] == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
try:
    with Workers(2) as workers:
        corpus = open_corpus(sys.argv[1:2], workers, progress=progress)
    print(corpus.imported_count, sum(len(shard.load().words) for shard in corpus.shards))
except (ValdslError, KeyboardInterrupt) as error:
    sys.exit(str(error) or "interrupted")
"""


@pytest.fixture
def start_import(tmp_path):
    for index in range(FILE_COUNT):
        write_file(tmp_path / f"corpus/{index:02}.xml", format_xces(f"w{index}", "a " * 99))
    command = [sys.executable, write_file(tmp_path / "script.py", SCRIPT), tmp_path / "corpus"]
    return lambda *mode: subprocess.Popen(
        [*command, *mode], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def finish_import(directory):
    corpus = open_test_corpus(directory)
    assert format_sentences(read_sentences(corpus))[::2] == [f"w{index}" for index in range(FILE_COUNT)]
    assert not Cache.from_environment().list_entries("partial")
    return corpus.imported_count


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("start_method", ["spawn", "fork"])
@pytest.mark.parametrize(("signal_name", "message"), [("SIGINT", "interrupted\n"), ("SIGKILL", "")])
def test_interrupted_import_leaves_no_worker_and_resumes(start_import, tmp_path, signal_name, message, start_method):
    process = start_import("stall", start_method)
    process.stdout.readline()
    children = psutil.Process(process.pid).children()
    assert sum("resource_tracker" not in " ".join(child.cmdline()) for child in children) == 2
    is_forked = all(child.cmdline() == psutil.Process(process.pid).cmdline() for child in children)
    assert is_forked == (start_method == "fork" and sys.platform == "linux")
    # A terminal sends Ctrl-C to the whole process group.
    (os.killpg if signal_name == "SIGINT" else os.kill)(process.pid, getattr(signal, signal_name))
    assert process.communicate(timeout=20)[1] == message
    deadline = time.monotonic() + 10
    while any(map(is_running, children)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert 0 < finish_import(tmp_path / "corpus") < FILE_COUNT


@pytest.mark.parametrize(("max_file_bytes", "remaining_count"), [("100", FILE_COUNT), ("10000", 0)])
def test_full_disk_raises_store_error_and_import_resumes(start_import, tmp_path, max_file_bytes, remaining_count):
    message = start_import("full", max_file_bytes).communicate()[1]
    assert "cannot write the corpus store" in message
    assert message.count("\n") == 1
    assert finish_import(tmp_path / "corpus") == remaining_count


def test_concurrent_runs_import_once(start_import):
    processes = [start_import("plain"), start_import("plain")]
    assert sorted(process.communicate() for process in processes) == [("0 3000\n", ""), (f"{FILE_COUNT} 3000\n", "")]
