"""Opens the listening socket, and runs uvicorn on it until a signal stops the service."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Callable
from types import FrameType
from typing import cast

import uvicorn
from starlette.types import ASGIApp

from grader.frontends.loopback import LoopbackOnly, is_loopback
from grader.frontends.service.connections import Connection, TrackRequestPhase, accept
from grader.frontends.service.desk import Desk

# How many clients the kernel may hold until `accept` takes them. A burst beyond this is delayed or
# refused. They use none of this process's file descriptors.
_BACKLOG = 2048


class _Server(uvicorn.Server):
    """A uvicorn server that takes its connections from `accept`, which limits their number."""

    def __init__(
        self, config: uvicorn.Config, desk: Desk, listener: socket.socket, most: int
    ) -> None:
        super().__init__(config)
        self._desk = desk
        self._listener = listener
        self._max_connections = most

    async def main_loop(self) -> None:
        def new_connection() -> Connection:
            return Connection(self.config, self.server_state, {})

        connections = cast(set[Connection], self.server_state.connections)
        self._desk.start()
        with self._listener:
            async with asyncio.TaskGroup() as tasks:
                accepting = accept(
                    self._listener, new_connection, connections, self._max_connections
                )
                task = tasks.create_task(accepting)
                await super().main_loop()
                task.cancel()
        self._desk.stop()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self.force_exit:
            # This is a second Ctrl-C. Exit at once, or uvicorn would print a traceback for each
            # request. The children end with this process.
            os._exit(128 + sig)  # the shell's status for death by this signal


def listen(host: str, port: int) -> socket.socket:
    """Return a TCP socket that listens on an IPv4 or IPv6 host. Port 0 means any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(
    app: ASGIApp,
    desk: Desk,
    listener: socket.socket,
    most_connections: int,
    on_ready: Callable[[], None],
) -> None:
    """Serve until SIGTERM or Ctrl-C, and then until every received request is answered.

    Those can still be graded after a signal to the whole process group, because the fork server
    runs in a session of its own.

    on_ready: is called once, just before serving begins.
    """
    if is_loopback(listener.getsockname()[0]):
        app = LoopbackOnly(app)
    config = uvicorn.Config(
        TrackRequestPhase(app),
        loop="asyncio",
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
    )
    # uvicorn raises the signal again after its last response. Turn that into `SystemExit`, so that
    # the caller's `with` block closes the judge.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    on_ready()
    # uvicorn gets no sockets, because `_Server.main_loop` accepts the connections itself.
    _Server(config, desk, listener, most_connections).run(sockets=[])
