"""Middleware that refuses requests from other sites and other local users."""

import secrets

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000

_RESPONSE_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),  # under `no-referrer`, a browser may send `Origin: null`
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


class RequestGuard:
    """Checks `Host` against DNS rebinding, `Origin` against other sites, and the token against other local users.

    The token is a query parameter, because a cookie would be sent to every port of the host.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        await (self._check_request(Request(scope)) or self.app)(scope, receive, send_with_headers)

    def _check_request(self, request: Request) -> PlainTextResponse | None:
        """Return the error response, or None if `request` is permitted."""
        host = request.headers.get("host", "")
        name, _, port = host.partition(":")
        if name not in ("127.0.0.1", "localhost") or not (port or "80").isdecimal():  # a tunnel may change the port
            return PlainTextResponse("The Host header must be 127.0.0.1 or localhost.", 403)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Requests from another origin are refused.", 403)
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), self.token.encode()):
            return PlainTextResponse("The token is missing or outdated. Open the URL that `valdsl serve` printed.", 403)
        if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse(f"A request needs a Content-Length of at most {MAX_BODY_BYTES:,} bytes.", 413)
        return None
