import json
import os
import shutil
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from queries.conftest import db, hostile_db, run_command  # noqa: F401
from queries.tiny_language import add_run

DISABLED_BROWSER_FEATURES = ["background-networking", "component-update", "sync", "quic"]
TIMEOUT_SECONDS = 30


@pytest.fixture(scope="session")
def chromium_path():
    pytest.importorskip("playwright.sync_api")
    paths = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return next(paths, None) or pytest.skip("no Chromium on PATH")


@pytest.fixture(scope="module")
def browser(chromium_path):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * TIMEOUT_SECONDS)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in DISABLED_BROWSER_FEATURES)]
        yield playwright.chromium.launch(executable_path=chromium_path, args=flags)


class Editor:
    """A `valdsl serve` process for the results file in `directory`."""

    def __init__(self, directory):
        self.directory, self.decisions_path = directory, directory / "run.decisions.tsv"
        (directory / "temp").mkdir()
        self.start()

    def start(self):
        command = [sys.executable, "-m", "valdsl", "serve", "--no-browser"]
        environment = os.environ | {"TMPDIR": str(self.directory / "temp")}
        self.process = subprocess.Popen(command, cwd=self.directory, env=environment, stdout=subprocess.PIPE, text=True)
        with self.process.stdout as stream:
            self.url = stream.readline().strip()
        self.port, self.token = urlsplit(self.url).port, dict(parse_qsl(urlsplit(self.url).query))["token"]

    def send_request(self, path, body=None, headers=(), **parameters):
        """Return the response's status and text."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
        url = f"{path}?{urlencode({'token': self.token, 'run': 'run'} | parameters)}"
        connection.request("POST" if body else "GET", url, body and json.dumps(body), dict(headers))
        with connection.getresponse() as response:
            result = response.status, response.read().decode()
        connection.close()
        return result

    def get_json(self, endpoint, **parameters):
        status, text = self.send_request(f"/api/{endpoint}", **parameters)
        assert status == 200, text
        return json.loads(text)

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def editor(tmp_path):
    add_run(tmp_path)
    editor = Editor(tmp_path)
    yield editor
    editor.process.terminate()
    assert editor.process.wait(TIMEOUT_SECONDS) == 0
    assert list((tmp_path / "temp").iterdir()) == []
