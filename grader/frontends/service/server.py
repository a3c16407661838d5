"""The listening socket, and uvicorn on it."""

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
from grader.frontends.service.connections import Connection, Watched, accept


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, listener: socket.socket, most: int) -> None:
        super().__init__(config)
        self._listener = listener
        self._most = most

    async def main_loop(self) -> None:
        def new_connection() -> Connection:
            return Connection(self.config, self.server_state, {})

        connections = cast(set[Connection], self.server_state.connections)
        with self._listener:
            async with asyncio.TaskGroup() as tasks:
                accepting = accept(self._listener, new_connection, connections, self._most)
                task = tasks.create_task(accepting)
                await super().main_loop()
                task.cancel()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self.force_exit:  # a second Ctrl-C; uvicorn would print a traceback for each request
            os._exit(128 + sig)  # the children end with this process


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(
    app: ASGIApp, listener: socket.socket, most_connections: int, on_ready: Callable[[], None]
) -> None:
    """Serve until SIGTERM or Ctrl-C, and then until every request in hand has its answer.

    The fork server has a session of its own, so a signal to this process group spares it.
    """
    if is_loopback(listener.getsockname()[0]):
        app = LoopbackOnly(app)
    config = uvicorn.Config(
        Watched(app),
        loop="asyncio",
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
    )
    # uvicorn raises the signal again once it has drained. Leave by the way that closes the judge.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    on_ready()
    _Server(config, listener, most_connections).run(sockets=[])  # it does its own accepting
