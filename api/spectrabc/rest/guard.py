"""What is refused before a request's body is read: strangers, other origins, and great size."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spectrabc_shared import limits
from spectrabc_shared.settings import is_loopback

DOCS, STATIC, ASSETS_PATH = "/docs", "/static", "/assets"
_PUBLIC = ("/", "/healthz", "/openapi.json", DOCS)  # None of these holds a user's data.
_UPLOADS = "/api/v1/networks"
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None):
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, path = Headers(scope=scope), scope["path"]
        size = _SizeLimit(receive, upload=path == _UPLOADS)
        try:
            if path not in _PUBLIC and not path.startswith((f"{STATIC}/", f"{ASSETS_PATH}/")):
                _check_token(headers, self._token) if self._token else _check_origin(headers)
            size.check(int(headers.get("content-length", 0)))
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await answer(scope, receive, marked)
        else:
            await self._app(scope, size.receive, marked)


def _check_token(headers: Headers, token: str) -> None:
    """A browser never adds this header by itself, so it keeps other origins out too."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), token.encode()):
        raise HTTPException(
            401,
            "This server needs its SPECTRABC_TOKEN, in the header `Authorization: Bearer TOKEN`.",
            {"WWW-Authenticate": "Bearer"},
        )


def _check_origin(headers: Headers) -> None:
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    # A page can make its own name resolve to this machine, and would then share our origin.
    if not is_loopback(name):
        raise HTTPException(403, "Without SPECTRABC_TOKEN this server answers only to localhost.")
    own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
    if not own_origin or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise HTTPException(403, "A page of another origin may not use this server.")


class _SizeLimit:
    """Counts what arrives, since a chunked body declares no length."""

    def __init__(self, receive: Receive, upload: bool):
        self._receive, self._received = receive, 0
        self._name = "An upload" if upload else "A request"
        self._limit = limits.MAX_FILE_BYTES if upload else limits.MAX_REQUEST_BYTES

    def check(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(
                413, f"{self._name} may not pass the limit of {self._limit:,} bytes."
            )

    async def receive(self) -> Message:
        message = await self._receive()
        self._received += len(message.get("body", b""))
        self.check(self._received)
        return message
