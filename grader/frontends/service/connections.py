"""Limits the number of connections, and how long each may keep the service waiting.

uvicorn has no such limits. A connection is always in one of two states:

- It is *waiting* for its client to send headers, to send a body or to read a response. It is
  dropped if that takes too long, or to make way for a new connection when the service is full.
- Its whole request has been *received*, and the service is working on it. It is never dropped.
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

# How long a client may take to send its headers, or to read a response. Less would drop clients on
# slow networks. More would let stalled clients hold connections, and delay a shutdown, for longer.
CLIENT_SECONDS = 10.0
# Connections allowed beyond one for each running or queued submission. They serve uploads, other
# routes and refusals. Each costs a file descriptor, but with too few, slow clients delay the rest.
SPARE_CONNECTIONS = 512
# When the service is full, a connection must have waited this long before a new one may replace it.
# With less, new connections could drop each other before any had sent its request. With more, they
# would wait longer behind stalled ones.
_GRACE_SECONDS = 1
# The pause before trying again to accept a connection. Less wastes CPU time, and more adds delay.
_RETRY_SECONDS = 0.05

# File descriptors that are reserved for grading. With too few, clients could use them all up and
# make grades fail. With too many, a low `ulimit -n` leaves needlessly few for connections.
_BASE_FILES = 80  # for the process itself, including the sockets of idle children
_FILES_PER_JOB = 32  # for the sockets of a job's child, of sleeping ones and of the pack's


def most_connections(jobs: int, queue: int) -> int:
    """Return how many connections may be open while leaving enough file descriptors for grading.

    This also increases the process's soft limit on open files, if it has to. It raises
    `GraderError` if the hard limit is too low.

    jobs: how many submissions are graded at once.
    queue: how many more may wait.
    """
    wanted = jobs + queue + SPARE_CONNECTIONS
    if sys.platform == "win32":
        return wanted
    import resource

    reserved = _BASE_FILES + _FILES_PER_JOB * jobs
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = reserved + wanted if hard == resource.RLIM_INFINITY else min(reserved + wanted, hard)
    if files <= reserved + jobs:
        raise GraderError(
            f"A limit of {hard} open files is too low for {jobs} jobs. "
            f"Raise `ulimit -n` to {reserved + wanted}, or lower --jobs."
        )
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files - reserved


class Connection(H11Protocol):
    """One HTTP connection, with a timer that drops it if its client is too slow."""

    # When it began to wait for its client, by `time.monotonic`. None while the service is working.
    waiting_since: float | None = None
    _timer: asyncio.TimerHandle | None = None
    _stopping = False

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.app_state = {"connection": self}  # uvicorn copies this to each `scope["state"]`.
        self.expect_client()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_timer()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        """Begin to shut down. An unfinished upload gets only `CLIENT_SECONDS` more to arrive."""
        self._stopping = True
        if self.waiting_since is not None and self._timer is None:
            self.expect_client()
        super().shutdown()

    def expect_client(self) -> None:
        """Start waiting for the client, and drop the connection after `CLIENT_SECONDS`."""
        self._cancel_timer()
        self.waiting_since = time.monotonic()
        if self in self.connections:  # A connection that is already lost needs no timer.
            self._timer = self.loop.call_later(CLIENT_SECONDS, self.drop)

    def expect_body(self) -> None:
        """Stop the timer because the headers have arrived, unless the server is shutting down.

        The body has a longer deadline, which `BoundedBody` enforces with a 408 response.
        """
        if not self._stopping:
            self._cancel_timer()

    def request_received(self) -> None:
        """Stop waiting for the client, so that the connection cannot be dropped."""
        self._cancel_timer()
        self.waiting_since = None

    def drop(self) -> None:
        self.transport.abort()  # `close` would wait for the client to read

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


class TrackRequestPhase:
    """ASGI middleware that tells a request's `Connection` when to wait for its client.

    It does so when the headers have arrived, when the body has, and when the response begins.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection: Connection = scope["state"]["connection"]

        async def tracked_receive() -> Message:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                connection.request_received()
            return message

        async def tracked_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                connection.expect_client()
            await send(message)

        connection.expect_body()
        await self.app(scope, tracked_receive, tracked_send)


async def accept(
    listener: socket.socket,
    new_connection: Callable[[], Connection],
    connections: Collection[Connection],
    most: int,
) -> None:
    """Accept connections one at a time until cancelled, with at most `most` being served.

    This replaces asyncio's own server, which accepts every client that is waiting and so can use up
    the file descriptors.

    connections: the open connections. uvicorn keeps this collection up to date.
    """
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    while True:
        try:
            client, _ = await loop.sock_accept(listener)
        except OSError:  # The client has gone, or the host is short of memory or descriptors.
            await asyncio.sleep(_RETRY_SECONDS)
            continue
        with client, suppress(OSError):
            while len(connections) >= most:
                # A dropped connection leaves the collection only once the event loop has run.
                await asyncio.sleep(0 if _drop_slowest(connections) else _RETRY_SECONDS)
            await loop.connect_accepted_socket(
                new_connection, socket.socket(fileno=client.detach())
            )


def _drop_slowest(connections: Collection[Connection]) -> bool:
    """Drop the connection that has waited longest, if its grace is over. Say whether one was."""
    now = time.monotonic()
    waits = {each: now - each.waiting_since for each in connections if each.waiting_since}
    slowest = max(waits, key=waits.__getitem__, default=None)
    if slowest is None or waits[slowest] < _GRACE_SECONDS:
        return False
    slowest.drop()
    return True
