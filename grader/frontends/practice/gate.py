"""Keeps the machine's other users out: whatever is private lies under the address's secret.

The secret is in the path, since a browser would send a cookie to every port of the host.
"""

import hmac
import os
import re
from contextlib import suppress
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse

from grader.frontends.loopback import App, Message, Receive, Send
from grader.frontends.practice import pages
from grader.frontends.practice.address import Address

# A tab that was opened before the server moved to its spare port.
OTHER_PORT = r"http://(127\.0\.0\.1|localhost):[0-9]+"
_PUBLIC = ("/static/", "/lib/", "/feedback.css")
_REFUSAL = "Open the whole address that “grade practice” printed. It carries this folder's secret."


class Gate:
    """ASGI middleware. The application sees each path without the secret."""

    def __init__(self, app: App, address: Address, ticket: str | None) -> None:
        self._app = app
        self._address = address
        self._ticket = ticket

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)  # it has no WebSocket to offer
        first, _, rest = scope["path"][1:].partition("/")
        if _same(first, self._address.secret):
            headers = [each for each in scope["headers"] if not _is_from_another_port(*each)]
            inside = {"path": f"/{rest}", "headers": headers, "is_admitted": True}
            await self._app({**scope, **inside}, receive, send)
        elif scope["path"].startswith(_PUBLIC):
            await self._app(scope, receive, send)
        else:
            await self._answer(Request(scope), first, rest)(scope, receive, send)

    def _answer(self, request: Request, first: str, rest: str) -> Response:
        if first == "proof":  # a tab asks for it before it tells a server anything
            text = f"{self._address.port} {rest}".encode(errors="replace")
            return PlainTextResponse(
                hmac.digest(self._address.secret.encode(), text, "sha256").hex()
            )
        if first == "open" and self._ticket and _same(rest, self._ticket) and _is_ours(request):
            self._ticket = None
            return RedirectResponse(self._address.home, 303)
        if "/api/" in request.scope["path"]:
            return JSONResponse({"detail": _REFUSAL}, 403)
        return HTMLResponse(pages.fault("This page is private", _REFUSAL, None), 403)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _is_from_another_port(header: bytes, value: bytes) -> bool:
    return header == b"origin" and bool(re.fullmatch(OTHER_PORT.encode(), value))


def _is_ours(request: Request) -> bool:
    """False where Linux says that another user has made this connection."""
    port = f":{request.client.port if request.client else 0:04X}"
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            for row in map(str.split, Path("/proc/net", table).read_text().splitlines()):
                if row[1].endswith(port) and int(row[7]) not in (0, os.getuid()):
                    return False
    return True
