"""A bounded queue of grades. Each runs in a thread, so that the event loop keeps answering."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


class QueueFull(Exception):
    """Every job is busy, and no more work may wait."""


class ClientGone(Exception):
    """The client disconnected while its work was waiting, so the work was not run."""


class Queue:
    """Runs up to `jobs` functions at once, in order of arrival, while up to `size` more wait."""

    def __init__(self, jobs: int, size: int) -> None:
        self.running = 0
        self.waiting = 0
        self._capacity = jobs + size
        self._free_jobs = asyncio.Semaphore(jobs)
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="grade")

    async def run(self, work: Callable[[], T], has_left: Callable[[], Awaitable[bool]]) -> T:
        """Wait for a free job, run `work` in a thread, and return its result.

        Raises `QueueFull` at once if it may not wait.

        has_left: says whether the client has disconnected. It is asked just before `work` would
            start, and `ClientGone` is raised if so.
        """
        if self.running + self.waiting >= self._capacity:
            raise QueueFull
        self.waiting += 1
        try:
            await self._free_jobs.acquire()
        finally:
            self.waiting -= 1
        self.running += 1
        try:
            # Without this check, clients that time out and retry would keep the queue full.
            if await has_left():
                raise ClientGone
            return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self.running -= 1
            self._free_jobs.release()
