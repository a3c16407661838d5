"""What turns a request away before its body has taken much memory."""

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

BODY_BYTES = NOTEBOOK_BYTES + (4 << 20)  # room for the escapes of a JSON string
BODY_SECONDS = 60
OWN_BYTES = 256 << 10  # of each body, so that large ones cannot crowd out the usual kind
SHARED_BYTES = 256 << 20  # for the rest of all bodies, from their arrival until their answers
RETRY_SOON = {"Retry-After": "1"}
OPEN_PATHS = ("/healthz", "/openapi.json")
_MOST_PARTS = 10_000
_STRING_OR_COMMA = re.compile(r'"(?:[^"\\]++|\\.)*+"?|,', re.DOTALL)


class TokenRequired:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] in OPEN_PATHS or self._is_shown(scope):
            await self.app(scope, receive, send)
        else:
            detail = "Send the operator's token, as `Authorization: Bearer TOKEN`."
            refusal = JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    def _is_shown(self, scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(given.strip().encode(), self._token)
        return is_right and scheme.lower() == "bearer"


class BoundedBody:
    """Bounds each body in size and time, and all together in size, whatever they declare."""

    def __init__(self, app: ASGIApp, seconds: float = BODY_SECONDS) -> None:
        self.app = app
        self._seconds = seconds
        self._shared = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))  # the server has checked it
        deadline: float | None = asyncio.get_running_loop().time() + self._seconds
        size = share = 0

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
            if self._shared + more > SHARED_BYTES:
                raise HTTPException(503, "No room for a large body. Try again soon.", RETRY_SOON)
            self._shared += more
            share += more
            if not message.get("more_body"):
                deadline = None
            return message

        try:
            await self.app(scope, bounded, send)
        finally:
            self._shared -= share


class FewValues(APIRoute):
    """Counts before parsing: millions of tiny values fit in a body, and would take gigabytes."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def counted(request: Request) -> Response:
            return await handle(_CountedRequest(request.scope, request.receive))

        return counted


class _CountedRequest(Request):
    async def json(self) -> Any:
        body = await self.body()
        text = body.decode(json.detect_encoding(body), "surrogatepass")  # as `json.loads` would
        if any(islice(_STRING_OR_COMMA.finditer(text), _MOST_PARTS, None)):
            raise HTTPException(422, f"The body has over {_MOST_PARTS:,} strings and commas.")
        return json.loads(text)


def _check_size(size: int) -> None:
    if size > BODY_BYTES:
        raise HTTPException(413, f"The body is over the size limit of {BODY_BYTES >> 20} MiB.")
