"""Keeps the machine's other users out, by requiring the secret at the start of each private path.

The secret is not a cookie, because a browser would send that to every port of the host, and so to
other users' servers.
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

# Matches a local `Origin` on any port. A tab that was opened before the server moved to its spare
# port still sends the old port in that header.
OTHER_PORT = r"http://(127\.0\.0\.1|localhost):[0-9]+"
_PUBLIC_PATHS = ("/static/", "/lib/", "/feedback.css")
_REFUSAL = "Open the whole address that “grade practice” printed. It carries this folder's secret."


class Gate:
    """ASGI middleware that passes on a request only if it has the secret or is for a static file.

    It removes the secret from the path, and sets `is_admitted` in the scope of a request that had
    it. It answers two public paths itself:

    - `/proof/<challenge>` proves to a tab that this server knows the secret, without revealing it.
    - `/open/<ticket>` redirects to the home page, and works once.
    """

    def __init__(self, app: App, address: Address, ticket: str | None) -> None:
        self._app = app
        self._address = address
        self._ticket = ticket

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)  # there is no WebSocket route to guard
        first, _, rest = scope["path"][1:].partition("/")
        if _matches_secret(first, self._address.secret):
            # The secret shows that the tab is ours, even if it was opened on another port. Drop its
            # `Origin`, which `LoopbackOnly` would refuse.
            headers = [each for each in scope["headers"] if not _is_from_another_port(*each)]
            inside = {"path": f"/{rest}", "headers": headers, "is_admitted": True}
            await self._app({**scope, **inside}, receive, send)
        elif scope["path"].startswith(_PUBLIC_PATHS):
            await self._app(scope, receive, send)
        else:
            await self._respond_without_secret(Request(scope), first, rest)(scope, receive, send)

    def _respond_without_secret(self, request: Request, first: str, rest: str) -> Response:
        """Return the response to a request for `/<first>/<rest>`, which lacks the secret."""
        if first == "proof":
            # A tab that has lost its server checks this before it sends the secret again. The port
            # is signed too, so that a server on another port cannot relay the proof as its own.
            text = f"{self._address.port} {rest}".encode(errors="replace")
            return PlainTextResponse(
                hmac.digest(self._address.secret.encode(), text, "sha256").hex()
            )
        if (
            first == "open"
            and self._ticket
            and _matches_secret(rest, self._ticket)
            and _is_from_this_user(request)
        ):
            self._ticket = None
            return RedirectResponse(self._address.home, 303)
        if "/api/" in request.scope["path"]:
            return JSONResponse({"detail": _REFUSAL}, 403)
        return HTMLResponse(pages.error("This page is private", _REFUSAL, None), 403)


def _matches_secret(given: str, secret: str) -> bool:
    """Say whether the two are equal. The time that it takes does not reveal where they differ."""
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _is_from_another_port(header: bytes, value: bytes) -> bool:
    return header == b"origin" and bool(re.fullmatch(OTHER_PORT.encode(), value))


def _is_from_this_user(request: Request) -> bool:
    """Say whether this user or root made the connection. Without Linux's /proc, assume so."""
    port = f":{request.client.port if request.client else 0:04X}"
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            for row in map(str.split, Path("/proc/net", table).read_text().splitlines()):
                local_address, owner = row[1], row[7]
                if local_address.endswith(port) and int(owner) not in (0, os.getuid()):
                    return False
    return True
