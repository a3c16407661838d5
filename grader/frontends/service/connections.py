"""Bounds on connections, which uvicorn lacks: how many, and how long each may keep us waiting.

A connection either has a whole request in hand, and is then never dropped, or waits on its client:
for headers, for a body, or for an answer to be read.
"""

import asyncio
import socket
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from grader.model.errors import GraderError

CLIENT_SECONDS = 10.0  # to send headers, or to read an answer
SPARE_CONNECTIONS = 512  # beyond one for each place in the queue
_GRACE_SECONDS = 1  # or, with no room, newcomers would drop each other before any was heard
_OWN_FILES = 80  # with the sockets of idle children
_FILES_PER_JOB = 20  # the sockets of its child, and of those that run wrong solutions


def most_connections(jobs: int, queue: int) -> int:
    """As many as leave the judge its descriptors. Raises the soft limit on those if need be."""
    wanted = jobs + queue + SPARE_CONNECTIONS
    if sys.platform == "win32":
        return wanted
    import resource

    kept = _OWN_FILES + _FILES_PER_JOB * jobs
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = kept + wanted if hard == resource.RLIM_INFINITY else min(kept + wanted, hard)
    if files <= kept + jobs:
        raise GraderError(
            f"A limit of {hard} open files is too low for {jobs} jobs. "
            f"Raise `ulimit -n` to {kept + wanted}, or lower --jobs."
        )
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files - kept


class Connection(H11Protocol):
    waiting_since: float | None = None  # None while a request is in hand
    _timer: asyncio.TimerHandle | None = None
    _stopping = False

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.app_state = {"connection": self}  # each request's scope gets a copy
        self.expect_client()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_timer()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        self._stopping = True
        if self.waiting_since is not None and self._timer is None:
            self.expect_client()
        super().shutdown()

    def expect_client(self) -> None:
        self._cancel_timer()
        self.waiting_since = time.monotonic()
        if self in self.connections:
            self._timer = self.loop.call_later(CLIENT_SECONDS, self.drop)

    def expect_body(self) -> None:
        """`BoundedBody` gives it longer, and answers when that is up."""
        if not self._stopping:
            self._cancel_timer()

    def take_in_hand(self) -> None:
        self._cancel_timer()
        self.waiting_since = None

    def drop(self) -> None:
        self.transport.abort()  # `close` would wait for the client to read

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


class Watched:
    """Middleware that tells a request's connection whose turn it is."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection: Connection = scope["state"]["connection"]

        async def receiving() -> Message:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                connection.take_in_hand()
            return message

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                connection.expect_client()
            await send(message)

        connection.expect_body()
        await self.app(scope, receiving, sending)


async def accept(
    listener: socket.socket,
    new_connection: Callable[[], Connection],
    connections: Collection[Connection],
    most: int,
) -> None:
    """One at a time. asyncio's own server takes all that wait, and so the last descriptor."""
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    while True:
        try:
            client, _ = await loop.sock_accept(listener)
        except OSError:  # the client has gone, or the host is short of something
            await asyncio.sleep(0.05)
            continue
        with client, suppress(OSError):
            while len(connections) >= most:
                await asyncio.sleep(0 if _drop_slowest(connections) else 0.05)
            await loop.connect_accepted_socket(
                new_connection, socket.socket(fileno=client.detach())
            )


def _drop_slowest(connections: Collection[Connection]) -> bool:
    now = time.monotonic()
    waits = {each: now - each.waiting_since for each in connections if each.waiting_since}
    slowest = max(waits, key=waits.__getitem__, default=None)
    if slowest is None or waits[slowest] < _GRACE_SECONDS:
        return False
    slowest.drop()
    return True
