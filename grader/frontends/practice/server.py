"""Serve the page on loopback until Ctrl-C."""

import asyncio
import secrets
import socket
from pathlib import Path

import uvicorn

from grader.frontends.practice.address import Address
from grader.frontends.practice.app import create_app
from grader.judge import Judge


class Server(uvicorn.Server):
    def __init__(self, judge: Judge, folder: Path, address: Address) -> None:
        # It stands for the secret on the browser's command line, which other users can read.
        ticket = secrets.token_hex(16)
        self.entrance = f"{address.origin}/open/{ticket}"
        app = create_app(judge, folder, address, ticket)
        # No proxy stands in front, so no header may say who the client is.
        super().__init__(
            uvicorn.Config(app, log_level="error", lifespan="off", workers=1, proxy_headers=False)
        )
        self._judge = judge

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, or the exit would wait for a learner's endless loop to reach its time limit.
        await asyncio.to_thread(self._judge.close)
        await super().shutdown(sockets)
