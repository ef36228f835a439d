"""Render a run as one self-contained HTML page."""

import hashlib
import json
from pathlib import Path

from valdsl.api.results import Results
from valdsl.database.overwrite import check_overwrite
from valdsl.queries.base import Row
from valdsl.util.atomic_write import write_atomically
from valdsl.web import tables
from valdsl.web.document import escape_json, render_document
from valdsl.web.run_description import get_document_names

# These keep the page size independent of the corpus size.
_MAX_REJECTED_FRAMES = 20_000
_MIN_REJECTED_LABEL_COUNT = 5
_MIN_EXAMPLE_USE_COUNT = 10
_MIN_FILLER_COUNT = 2


def _encode_data(results: Results) -> bytes:
    """Return the index and the tables of all entries as escaped JSON."""
    document_names = json.dumps(list(get_document_names(results.file, results.run).values()))
    overrides: dict[str, Row] = {
        "fillers": {"min_count": _MIN_FILLER_COUNT, "in_schemata": True},
        "frames": {"rejected_limit": _MAX_REJECTED_FRAMES},
        "examples": {"min_count": _MIN_EXAMPLE_USE_COUNT, "document_names": document_names},
        "labels": {"min_count": _MIN_REJECTED_LABEL_COUNT},
    }
    queries = {
        name: tables.create_query(results, name, None, **overrides.get(name, {}))
        for name in tables.list_entry_tables(results)
    }
    queries["idiom_examples"] = tables.Query("web/idiom_examples", {"document_names": document_names})
    loaders = {
        name: query.fetch_groups if name == "gold_frames" else query.fetch_json_groups
        for name, query in queries.items()
    }
    data = tables.load_entry_tables(results, None, {"index": tables.load_index, **loaders})
    index = escape_json(tables.encode_json(data.pop("index")))
    parts = [
        part
        for name, value in data.items()
        for part in (
            b',"%b":' % name.encode(),
            value if isinstance(value, bytes) else escape_json(tables.encode_json(value)),
        )
    ]
    return b"".join([b'{"index":', index, b',"tables":{', parts[0][1:], *parts[1:], b"}}"])  # copies each table once


def report(results: Results, output: str | Path | None = None, *, force: bool = False) -> str:
    """Return the run as one self-contained HTML page, and write it to `output` if that is given.

    `force` replaces a file that is not a report, unless it is an input of a run.
    """
    if output is not None:
        check_overwrite(Path(output), "report", results.file, force=force)
    data = _encode_data(results)
    nonce = hashlib.sha256(data).hexdigest()  # reproducible, and not a part of `data`
    page = render_document(f"{results.run} · valence dictionary", data, nonce)
    if output is not None:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(Path(output)) as stream:
            stream.buffer.write(page)
    return page.decode()
