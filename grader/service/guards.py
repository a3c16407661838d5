"""Middleware that turns a request away before its body is in memory."""

import asyncio
import hmac

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.runner.source import NOTEBOOK_BYTES

BODY_BYTES = NOTEBOOK_BYTES + (4 << 20)  # room for the escapes of a JSON string
BODY_SECONDS = 60  # so that a stalled upload cannot hold up a shutdown
OPEN_PATHS = ("/healthz", "/openapi.json")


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
    """Bounds a body in size and in time as it is read, whether or not it declares a length."""

    def __init__(self, app: ASGIApp, seconds: float = BODY_SECONDS) -> None:
        self.app = app
        self._seconds = seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))  # the server has checked it
        deadline: float | None = asyncio.get_running_loop().time() + self._seconds
        size = 0

        async def bounded() -> Message:
            nonlocal deadline, size
            _check_size(declared)
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                detail = f"The body did not arrive within {self._seconds:g} s."
                raise HTTPException(408, detail, {"Connection": "close"}) from None
            size += len(message.get("body", b""))
            _check_size(size)
            if not message.get("more_body"):
                deadline = None
            return message

        await self.app(scope, bounded, send)


def _check_size(size: int) -> None:
    if size > BODY_BYTES:
        raise HTTPException(413, f"The body is over the size limit of {BODY_BYTES >> 20} MiB.")
