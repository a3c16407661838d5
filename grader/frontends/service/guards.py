"""Checks that refuse a request before its body has taken much memory: its token, size and speed."""

import asyncio
import hmac
import json
import re
from collections.abc import Callable, Coroutine
from itertools import islice
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.model.submission import NOTEBOOK_BYTES

# The maximum size of a body: the largest notebook, and 4 MiB for escaping it as a JSON string.
BODY_BYTES = NOTEBOOK_BYTES + (4 << 20)
# How long a body may take to arrive. Less would refuse large uploads on slow networks, and more
# would let a stalled upload hold its memory for longer.
BODY_SECONDS = 60
# How much of each body is exempt from the shared budget below, so that large uploads can never
# block ordinary ones. It should exceed a usual submission, but every connection may use this much.
OWN_BYTES = 256 << 10
# The budget for all the rest of all bodies, each counted from its arrival until its response. More
# lets clients take more memory, and less refuses large bodies sooner, with status 503.
SHARED_BYTES = 256 << 20
RETRY_SOON = {"Retry-After": "1"}  # the headers of a 503 response; in seconds
OPEN_PATHS = ("/healthz", "/metrics", "/openapi.json")  # These need no token.
# A cheap bound on the number of values in a JSON body, and so on the memory that parsing it takes.
# Each file of a submission counts three: its name, its text and a comma. So much less would not
# allow the 3,000 files that are documented.
_MAX_STRINGS_AND_COMMAS = 10_000
_STRING_OR_COMMA = re.compile(r'"(?:[^"\\]++|\\.)*+"?|,', re.DOTALL)


class TokenRequired:
    """ASGI middleware that answers 401 unless a request has the token or is for `OPEN_PATHS`."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] in OPEN_PATHS or self._has_token(scope):
            await self.app(scope, receive, send)
        else:
            detail = "Send the operator's token, as `Authorization: Bearer TOKEN`."
            refusal = JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    def _has_token(self, scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(given.strip().encode(), self._token)
        return is_right and scheme.lower() == "bearer"


class BoundedBody:
    """ASGI middleware that limits each body's size and time to arrive, and their total size.

    It counts the bytes as they arrive, so a false or missing `Content-Length` does not evade it.
    """

    def __init__(self, app: ASGIApp, seconds: float = BODY_SECONDS) -> None:
        self.app = app
        self._seconds = seconds
        self._shared_bytes_used = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        # The HTTP server has already checked that this header is a number.
        declared = int(Headers(scope=scope).get("content-length", 0))
        deadline: float | None = asyncio.get_running_loop().time() + self._seconds
        size = 0  # bytes of this body so far
        share = 0  # how many of them count against `SHARED_BYTES`

        async def bounded() -> Message:
            nonlocal deadline, size, share
            _check_size(declared)
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                detail = f"The body did not arrive within {self._seconds:g} s."
                raise HTTPException(408, detail, {"Connection": "close"}) from None
            size += len(message.get("body", b""))
            _check_size(size)
            more = max(size - OWN_BYTES, 0) - share
            if self._shared_bytes_used + more > SHARED_BYTES:
                raise HTTPException(503, "No room for a large body. Try again soon.", RETRY_SOON)
            self._shared_bytes_used += more
            share += more
            if not message.get("more_body"):
                deadline = None  # Later calls only check whether the client has disconnected.
            return message

        try:
            await self.app(scope, bounded, send)
        finally:
            self._shared_bytes_used -= share


class BoundedJsonRoute(APIRoute):
    """A route that refuses a JSON body with too many values, before parsing it.

    Millions of tiny values fit within `BODY_BYTES`, and would take gigabytes as Python objects.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def counted(request: Request) -> Response:
            return await handle(_CountedRequest(request.scope, request.receive))

        return counted


class _CountedRequest(Request):
    """A request whose `json` counts the body's strings and commas before it parses the body."""

    async def json(self) -> Any:
        body = await self.body()
        text = body.decode(json.detect_encoding(body), "surrogatepass")  # as `json.loads` would
        # This skips the matches that are allowed, and looks for one more.
        if any(islice(_STRING_OR_COMMA.finditer(text), _MAX_STRINGS_AND_COMMAS, None)):
            raise HTTPException(
                422, f"The body has over {_MAX_STRINGS_AND_COMMAS:,} strings and commas."
            )
        return json.loads(text)


def _check_size(size: int) -> None:
    if size > BODY_BYTES:
        raise HTTPException(413, f"The body is over the size limit of {BODY_BYTES >> 20} MiB.")
