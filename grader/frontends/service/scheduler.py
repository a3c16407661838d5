"""Decides which waiting submission is graded next. Each user takes a turn, and sleepers make way.

Everything here runs on the event loop, except for the work itself, which runs in a thread.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from grader.frontends.service.metrics import Metrics

# Work is given a function to call whenever its state changes. It *makes way* for other work unless
# it is "here", where it needs one of this host's jobs. It is "elsewhere" once a worker has it.
State = Literal["here", "elsewhere", "asleep"]
MakeWay = Callable[[State], None]


@dataclass(eq=False)
class Turn:
    """One piece of work, from when it begins to wait until it is done.

    user: whose it is. Work that names no user belongs to "".
    is_wanted: says just before the work would start whether it still should.
    result: the work's result or exception. It is cancelled if the work is not wanted.
    """

    user: str
    work: Callable[[MakeWay], Any]
    is_wanted: Callable[[], bool] = lambda: True
    result: asyncio.Future[Any] = field(default_factory=asyncio.Future)
    has_started: bool = False
    state: State = "here"
    since: float = field(default_factory=time.monotonic)


class Scheduler:
    """Runs work on threads, taking it from each user in turn.

    While a named user's code is asleep, their other work waits. So one user cannot take all the
    places that there are for sleepers.

    jobs: how many pieces of work may use a processor at once.
    most_aside: how many more may be under way, having made way.
    """

    def __init__(self, jobs: int, most_aside: int, metrics: Metrics) -> None:
        self._jobs, self._most = jobs, jobs + most_aside
        self._metrics = metrics
        self._threads = ThreadPoolExecutor(self._most, thread_name_prefix="grade")
        self._started: set[Turn] = set()
        self._lines: dict[str, deque[Turn]] = {}  # by user, the one whose turn is next first
        self.waiting = 0
        metrics.running.set_function(lambda: self.running)
        metrics.waiting.set_function(lambda: self.waiting)

    @property
    def running(self) -> int:
        return len(self._started)

    def is_full(self, turns: Collection[Turn], user: str, most: int) -> bool:
        """Say whether a queue is too full to take this user's new work.

        turns: the queue's work, whether it has started or not.
        most: how many of them may wait. A named user may take only half of those places.
        """
        waiting = [turn.user for turn in turns if not turn.has_started]
        if user and waiting.count(user) >= max(most / 2, 1):
            return True
        return len(waiting) >= most and (self.waiting > 0 or not self._has_free_job())

    def add(self, turn: Turn) -> None:
        self._lines.setdefault(turn.user, deque()).append(turn)
        self.waiting += 1
        self._start_more()

    def _has_free_job(self) -> bool:
        busy = sum(turn.state == "here" for turn in self._started)
        return busy < self._jobs and len(self._started) < self._most

    def _start_more(self) -> None:
        while self._has_free_job() and (turn := self._next()):
            if not turn.is_wanted():
                turn.result.cancel()
                continue
            loop = asyncio.get_running_loop()
            self._metrics.wait.observe(time.monotonic() - turn.since)
            turn.has_started, turn.since = True, time.monotonic()
            self._started.add(turn)
            running = loop.run_in_executor(self._threads, self._work, loop, turn)
            running.add_done_callback(partial(self._finish, turn))

    def _work(self, loop: asyncio.AbstractEventLoop, turn: Turn) -> Any:
        def make_way(state: State) -> None:
            loop.call_soon_threadsafe(self._make_way, turn, state)

        return turn.work(make_way)

    def _next(self) -> Turn | None:
        """Take the next user's oldest work, and send that user to the back of the line."""
        asleep = {turn.user for turn in self._started if turn.state == "asleep" and turn.user}
        user = next((each for each in self._lines if each not in asleep), None)
        if user is None:
            return None
        line = self._lines.pop(user)
        turn = line.popleft()
        if line:
            self._lines[user] = line
        self.waiting -= 1
        return turn

    def _make_way(self, turn: Turn, state: State) -> None:
        turn.state = state
        self._start_more()

    def _finish(self, turn: Turn, running: asyncio.Future[Any]) -> None:
        self._started.remove(turn)
        self._metrics.grading.observe(time.monotonic() - turn.since)
        error = running.exception()
        if not turn.result.cancelled():
            if error:
                turn.result.set_exception(error)
            else:
                turn.result.set_result(running.result())
        self._start_more()
