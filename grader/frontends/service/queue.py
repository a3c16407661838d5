"""A bounded line of grades, each run off the event loop so that other routes keep answering."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


class QueueFull(Exception):
    pass


class ClientGone(Exception):
    """The caller left while it waited."""


class Queue:
    """Runs `jobs` at once, in order of arrival, while up to `size` more wait."""

    def __init__(self, jobs: int, size: int) -> None:
        self.running = 0
        self.waiting = 0
        self._room = jobs + size
        self._turns = asyncio.Semaphore(jobs)
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="grade")

    async def run(self, work: Callable[[], T], has_left: Callable[[], Awaitable[bool]]) -> T:
        if self.running + self.waiting >= self._room:
            raise QueueFull
        self.waiting += 1
        try:
            await self._turns.acquire()
        finally:
            self.waiting -= 1
        self.running += 1
        try:
            if await has_left():  # or callers who time out and retry would keep the queue full
                raise ClientGone
            return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self.running -= 1
            self._turns.release()
