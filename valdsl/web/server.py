"""Serve the editor on the loopback interface."""

import html
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import uvicorn

from valdsl.api.results import DEFAULT_DB
from valdsl.util.errors import UsageError
from valdsl.web.endpoints import create_application
from valdsl.web.snapshot import Snapshot

_HOST = "127.0.0.1"
_MAX_PORT = 65535
_REFRESH_INTERVAL_SECONDS = 0.3


def serve(
    db: str | Path = DEFAULT_DB, *, port: int = 0, browser: bool = True, on_start: Callable[[str], None] = print
) -> None:
    """Serve the editor for the results file `db` until the process is interrupted.

    Port 0 selects a free port. `on_start` receives the URL, which contains the access token.
    """
    token = secrets.token_urlsafe(24)
    with ExitStack() as resources:
        listener = resources.enter_context(_create_listener(port))
        snapshot = resources.enter_context(closing(Snapshot(Path(db))))
        resources.enter_context(_refresh_periodically(snapshot))
        application = create_application(snapshot, token)
        config = uvicorn.Config(application, log_level="warning", access_log=False, lifespan="off", ws="none")
        server = uvicorn.Server(config)
        if threading.current_thread() is threading.main_thread():
            # After its shutdown uvicorn raises the signal again, which must not skip the removal of the snapshot.
            for number in (signal.SIGINT, signal.SIGTERM):
                resources.callback(signal.signal, number, signal.signal(number, server.handle_exit))
        url = f"http://{_HOST}:{listener.getsockname()[1]}/?token={token}"
        on_start(url)
        if browser:
            _open_browser(url, Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="valdsl-"))))
        server.run([listener])


def _create_listener(port: int) -> socket.socket:
    if not 0 <= port <= _MAX_PORT:
        raise UsageError(f"the port must be from 0 to {_MAX_PORT}, not {port}")
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise UsageError(f"cannot listen on port {port}: {error.strerror}; omit --port to get a free one") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # otherwise a short response waits for a delayed ACK
    return listener


@contextmanager
def _refresh_periodically(snapshot: Snapshot) -> Iterator[None]:
    is_stopped = threading.Event()

    def refresh_until_stopped() -> None:
        while not is_stopped.wait(_REFRESH_INTERVAL_SECONDS):
            snapshot.refresh_copy()

    thread = threading.Thread(target=refresh_until_stopped, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_stopped.set()
        thread.join()


def _open_browser(url: str, private_directory: Path) -> None:
    """Open `url` through a redirecting file, since other users can read the browser's command line."""
    path = private_directory / "editor.html"
    path.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(url)}">', "utf-8")
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
