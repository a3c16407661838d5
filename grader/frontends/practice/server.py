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
    """The uvicorn server for one folder's practice page. Shutting it down closes the judge.

    `entrance` is the URL to open the browser with. It works once.
    """

    def __init__(self, judge: Judge, folder: Path, address: Address, receipts: Path) -> None:
        # Other users can read the browser's command line, so that gets a ticket and not the secret.
        ticket = secrets.token_hex(16)
        self.entrance = f"{address.origin}/open/{ticket}"
        app = create_app(judge, folder, address, ticket, receipts)
        # There is no proxy, so headers such as X-Forwarded-For must not be trusted.
        super().__init__(
            uvicorn.Config(app, log_level="error", lifespan="off", workers=1, proxy_headers=False)
        )
        self._judge = judge

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Close the judge first, which ends its children. Otherwise uvicorn would wait for a
        # learner's endless loop to reach its time limit.
        await asyncio.to_thread(self._judge.close)
        await super().shutdown(sockets)
