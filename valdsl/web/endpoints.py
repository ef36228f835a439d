"""The editor's HTTP interface: the page at /, and JSON under /api."""

import io
import json
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from valdsl.api.comparison import compare_lemmas, compare_subcorpora
from valdsl.api.decisions import get_decisions_path
from valdsl.api.export import export_lexicon
from valdsl.api.results import Results, load_concurrently
from valdsl.queries.base import Row, run_query
from valdsl.queries.export import FORMATS
from valdsl.util.errors import UsageError, ValdslError
from valdsl.web import analysis, comparison, tables
from valdsl.web.document import render_document
from valdsl.web.editing import ConflictError, parse_change, save_changes
from valdsl.web.guard import RequestGuard
from valdsl.web.snapshot import Snapshot
from valdsl.web.uses import load_idiom_examples, load_use_page

_SENTENCES_PER_PAGE = 50
_QUEUE_PAGE_SIZE = 15
_METADATA_VALUE_COUNT = 30  # suggested for each key
_MAX_OFFSET_DIGITS = 9
_FILE_SUFFIXES = {"walenty": "txt", "entries-json": "entries.json", "tei": "xml"}


class RequestData(dict[str, str]):
    """A request's non-empty query parameters, and its body."""

    body = b""

    def __missing__(self, name: str) -> str:
        raise UsageError(f"the parameter `{name}` is missing")

    @property
    def offset(self) -> int:
        text = self.get("offset", "0")
        if not text.isdecimal() or len(text) > _MAX_OFFSET_DIGITS:
            raise UsageError(f"`offset` must be a number of at most {_MAX_OFFSET_DIGITS} digits")
        return int(text)

    def parse_list(self, name: str, parse_item: Callable[[Any], Any]) -> list[Any]:
        """Return the items of the list `name` in the JSON body."""
        try:
            return [parse_item(item) for item in json.loads(self.body)[name]]
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            raise UsageError(f"the request's `{name}` is malformed: {error!r}") from error


class Endpoints:
    """Each method handles the path of its name, without the verb. It runs in a worker thread."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def get_version(self, results: Results, query: RequestData) -> Row:
        return self.snapshot.get_version(results)

    def get_index(self, results: Results, query: RequestData) -> Row:
        file, run = results.file, results.run
        metadata = tables.Query("web/metadata", {"limit": _METADATA_VALUE_COUNT}).fetch_table(results)
        index = tables.load_index(results)
        self.snapshot.get_entry_cache(results)  # starts to fill it
        return index | {
            "version": self.snapshot.get_version(results),
            "runs": file.list_runs(),
            "other_verbs": run_query(file, "web/other_verbs", run=run),
            "metadata": dict(metadata["rows"]),
            "export_formats": FORMATS,
            "decisions_path": str(get_decisions_path(results)),
        }

    def get_entry(self, results: Results, query: RequestData) -> Row:
        return self.snapshot.get_entry_cache(results).load_entry(results, query["verb"])

    def get_idioms(self, results: Results, query: RequestData) -> Row:
        return load_idiom_examples(results, query["verb"])

    def get_verdicts(self, results: Results, query: RequestData) -> Row:
        item_type = "label" if "label" in query else "frame"
        table = tables.load_table(results, f"{item_type}s", None, **{item_type: query[item_type]})
        return {f"{item_type}s": table, "decisions": tables.load_decisions(results, None)}

    def post_examples(self, results: Results, query: RequestData) -> object:
        return tables.load_table(results, "examples", query.parse_list("verbs", str), frame=query["frame"])

    def get_uses(self, results: Results, query: RequestData) -> Row:
        page = load_use_page(results, query["verb"], query, query.offset, _SENTENCES_PER_PAGE)
        return page | {"offset": query.offset, "page_size": _SENTENCES_PER_PAGE}

    def get_queue(self, results: Results, query: RequestData) -> Row:
        cache = self.snapshot.get_entry_cache(results)
        progress = cache.load_queue(results, query.offset, _QUEUE_PAGE_SIZE)
        verbs = [verb for verb, _ in progress["pairs"]]
        loaders = {name: partial(cache.load_table, name=name, verbs=verbs) for name in ("frames", "labels", "examples")}
        loaders["decisions"] = partial(tables.load_decisions, verbs=verbs)
        page = {"progress": progress, "offset": query.offset, "page_size": _QUEUE_PAGE_SIZE}
        return page | load_concurrently(results, loaders)

    def post_decisions(self, results: Results, query: RequestData) -> Row:
        if "run" not in query:  # the latest run may have changed since the page showed it
            raise UsageError("a decision needs the parameter `run`")
        save_changes(results, query.parse_list("changes", parse_change))
        self.snapshot.follow_decisions(results, force=True)
        return {"version": self.snapshot.get_version(results)}

    def get_compare(self, results: Results, query: RequestData) -> Row:
        if query["mode"] == "runs":
            return comparison.compare_runs(results, query["before"])
        if query["mode"] == "subcorpora":
            groups = compare_subcorpora(results, query["key"], query.get("first"), limit=comparison.ROW_COUNT)
        else:
            groups = compare_lemmas(results, query["first"], query["second"], limit=comparison.ROW_COUNT)
        return comparison.encode_comparison(groups)

    def get_export(self, results: Results, query: RequestData) -> Response:
        stream, format = io.StringIO(), query["format"]
        export_lexicon(results, stream, format=format)
        file_name = quote(f"{results.run}.{_FILE_SUFFIXES.get(format, format)}", safe="")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file_name}"}
        return Response(stream.getvalue(), media_type="application/octet-stream", headers=headers)

    # These two read the corpus, so they return a function, which is called once the snapshot is released.

    def get_explain(self, results: Results, query: RequestData) -> Callable[[], Row]:
        inputs = analysis.load_run_inputs(results)
        return lambda: analysis.explain_place(inputs, query["place"])

    def get_find(self, results: Results, query: RequestData) -> Callable[[], Row]:
        inputs, paging = analysis.load_run_inputs(results), {"offset": query.offset, "page_size": _SENTENCES_PER_PAGE}
        return lambda: analysis.find_pattern(inputs, query["pattern"], query.offset, _SENTENCES_PER_PAGE) | paging


def _create_route(snapshot: Snapshot, handler: Callable[[Results, RequestData], object]) -> Route:
    def build_response(query: RequestData) -> Response:
        try:
            with snapshot.open_run(query.get("run")) as results:
                content = handler(results, query)
            content = content() if isinstance(content, FunctionType) else content
        except ConflictError as error:
            return PlainTextResponse(str(error), 409)
        except (ValdslError, OSError) as error:
            return PlainTextResponse(str(error).encode(errors="replace"), 400)
        if isinstance(content, Response):
            return content
        return Response(json.dumps(content, separators=(",", ":")), media_type="application/json")

    async def handle_request(request: Request) -> Response:
        query = RequestData((name, value) for name, value in request.query_params.items() if value)
        query.body = await request.body()
        return await run_in_threadpool(build_response, query)

    method, _, name = handler.__name__.partition("_")
    return Route(f"/api/{name}", handle_request, methods=[method.upper()])


def create_application(snapshot: Snapshot, token: str) -> Starlette:
    endpoints = Endpoints(snapshot)
    handlers = [getattr(endpoints, name) for name in vars(Endpoints) if name.startswith(("get_", "post_"))]
    routes = [
        Route("/", lambda request: HTMLResponse(render_document("Valence dictionary", b"null"))),
        *(_create_route(snapshot, handler) for handler in handlers),
    ]
    return Starlette(routes=routes, middleware=[Middleware(RequestGuard, token=token)])
