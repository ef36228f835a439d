"""Assemble the front end in page/ into one HTML document that loads nothing."""

import base64
import html
import json
import secrets
from pathlib import Path
from string import Template

from valdsl.util.file_types import REPORT_SIGNATURE
from valdsl.util.text import sanitize_text

_PAGE_DIRECTORY = Path(__file__).with_name("page")


def escape_json(text: str) -> bytes:
    """Return the JSON `text` in UTF-8, with no control character and nothing that could close a script element."""
    if not text.isprintable():  # twice as fast as the search for control characters
        text = sanitize_text(text)
    return text.replace("<", "\\u003c").encode()


def render_document(title: str, data_json: bytes, nonce: str | None = None) -> bytes:
    """Return the page with `data_json`, from `escape_json`. If that is `null`, the page gets its data from the server.

    `nonce` marks the scripts that the Content-Security-Policy permits, and is random by default.
    """
    # An import map of data URLs lets the modules import each other with no bundler and no request.
    imports = {
        f"valdsl/{path.relative_to(_PAGE_DIRECTORY).as_posix()}": (
            f"data:text/javascript;base64,{base64.b64encode(path.read_bytes()).decode()}"
        )
        for path in sorted(_PAGE_DIRECTORY.rglob("*.js"))
    }
    values = {
        "signature": REPORT_SIGNATURE,
        "title": html.escape(sanitize_text(title)),
        "nonce": nonce or secrets.token_hex(16),
        "style": (_PAGE_DIRECTORY / "page.css").read_text("utf-8"),
        "import_map": json.dumps({"imports": imports}),
    }
    parts = (_PAGE_DIRECTORY / "page.html").read_text("utf-8").split("$data")
    return data_json.join(Template(part).substitute(values).encode() for part in parts)
