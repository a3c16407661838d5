"""The judge's end of one child: moves bytes, and holds the child to its limits while it waits."""

import math
import os
import selectors
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Protocol

from grader.model.errors import ChildKilled, GraderError, RunnerLost
from grader.model.report import Verdict
from grader.pack.problem import Limits
from grader.runner import cancellation, scratch, timeout_traceback
from grader.runner.errors import NeedsAdjustment, NeedsPreload, OutOfSpace, Stopped
from grader.runner.folders import ChildFolder
from grader.runner.meter import Meter, Usage
from grader.runner.printed import Printed
from grader.runner.wire import (
    NEEDS_PRELOAD,
    OUT_OF_MEMORY,
    BadFrame,
    Frame,
    FrameReader,
    asks_for_adjustment,
    is_notice,
    unpack,
)

START_SECONDS = 300  # for torch to load from a cold disk on a busy host
WALL_PER_CPU = 3
MOST_THREADS = 512
LOADING_SECONDS = 45  # for going through a notebook, on top of the problem's own time

_TICK_SECONDS = 0.02
# To be woken for each reply costs both sides more than a small case does. So while more than a few
# are due, the judge sleeps for about as long as they must take.
_FEW = 4
_QUICK_CASE_SECONDS = 5e-5
_CHUNK_BYTES = 1 << 18
_NEAR_THE_MEMORY_LIMIT = 0.85  # a crash this close to it is a failed allocation
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def longest_grade(cpu_seconds: float) -> float:
    """On the clock of an idle host: the longest loading, and then the cases."""
    return LOADING_SECONDS + 2 * WALL_PER_CPU * cpu_seconds


class Timer(Protocol):
    """Takes the place of the time limit while a file runs statement by statement."""

    def notice(self, header: dict[str, Any]) -> None: ...
    def check(self, used: Usage) -> None: ...


class ChildConnection:
    def __init__(
        self,
        sockets: Sequence[socket.socket],
        folder: ChildFolder | None,
        stop: Callable[[], None] = lambda: None,
    ) -> None:
        self._status, self._channel, self._output = sockets
        self._stop = stop
        self._selector = _Selector()
        for connection in sockets:
            connection.setblocking(False)
            self._selector.register(connection, selectors.EVENT_READ)
        self._frames = FrameReader()
        self._unsent = memoryview(b"")
        self._exit_code: int | None = None
        self._meter: Meter | None = None
        self._waited = 0.0
        self._next_check = 0.0
        self.folder = folder
        self.is_confined = False
        self.pid = 0
        self.versions: dict[str, str] = {}
        self.limits = Limits()
        self.printed = Printed()
        self.timer: Timer | None = None
        self.is_preloaded = False
        self.steps = 0  # replies asked for so far

    def close(self) -> None:
        self._stop()
        for connection in (self._status, self._channel, self._output):
            connection.close()
        if self.folder:
            self.folder.remove()

    @property
    def used(self) -> Usage:
        return self._meter.used if self._meter else Usage()

    def wait_until_ready(self) -> None:
        try:
            (ready,) = self.exchange(b"", [_CHUNK_BYTES])
        except Stopped as stop:
            raise RunnerLost(
                "A child ended as it started.", f"{stop}\n{self.printed.of_step(0)}"
            ) from None
        header, _ = unpack(ready)
        if "failed" in header:
            raise GraderError("A child could not be confined.", header["failed"])
        self.pid, self.versions = header["pid"], header["versions"]
        self.is_preloaded, self.is_confined = header["is_preloaded"], header["is_confined"]
        self.restart_clocks()
        self._meter = Meter(self.pid)

    def restart_clocks(self) -> None:
        if self._meter:
            self._meter.restart_clocks()
        self._waited = 0.0
        self._next_check = time.monotonic() + _TICK_SECONDS

    def interrupt(self, number: int) -> None:
        if self._exit_code is None:
            with suppress(OSError):  # it is killed if it does not heed this
                os.kill(self.pid, number)

    def cap_cpu_time(self, cpu_seconds: float) -> None:
        """For a judge that is suspended, and cannot stop a loop. A child may not set this limit
        itself, or it could have itself killed as if from outside."""
        if sys.platform == "linux":
            import resource

            with suppress(OSError, OverflowError):
                most = math.ceil(longest_grade(cpu_seconds))
                resource.prlimit(self.pid, resource.RLIMIT_CPU, (most, most))

    def exchange(self, request: bytes, reply_limits: Sequence[int]) -> Iterator[Frame]:
        """Send a request, and give one reply for each room, of at most that many bytes.

        When the last reply is given, the child's output has been drained.
        """
        self.steps += len(reply_limits)
        self._unsent = memoryview(request)
        self._send()
        for number, room in enumerate(reply_limits, start=1):
            if (left := len(reply_limits) - number) > _FEW and not (
                self._frames.unread or self._unsent
            ):
                time.sleep(min(left * _QUICK_CASE_SECONDS, _TICK_SECONDS))
            frame = self._next_frame(room)
            if frame == NEEDS_PRELOAD and not self.is_preloaded:
                raise NeedsPreload
            if frame == OUT_OF_MEMORY:
                self._check_limits()
                raise self._out_of_memory()
            if number == len(reply_limits):
                while self.printed.ended < self.steps:
                    if self._frames.unread:
                        raise BadFrame
                    self._wait()
                self._check_limits()
            yield frame

    def _next_frame(self, room: int) -> Frame:
        while True:
            if (frame := self._frames.take(room)) is None:
                self._wait()
            elif self.timer and is_notice(frame):
                self.timer.notice(unpack(frame)[0])
            elif asks_for_adjustment(frame):
                raise NeedsAdjustment(unpack(frame)[0].get("adjust"))
            else:
                return frame

    def _send(self) -> None:
        try:
            self._unsent = self._unsent[self._channel.send(self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:  # it has closed its end, and its status will say why
            self._unsent = memoryview(b"")
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if self._unsent else 0)
        with suppress(KeyError):
            self._selector.modify(self._channel, events)

    def _wait(self) -> None:
        cancellation.check()
        exit_code = self._exit_code
        unread = self._frames.unread
        start = time.monotonic()
        ready = self._selector.select(_TICK_SECONDS if exit_code is None else 0)
        now = time.monotonic()
        self._waited += min(now - start, 1.0)  # any longer, and the judge itself was suspended
        for key, events in ready:
            if events & selectors.EVENT_WRITE:
                self._send()
            if events & selectors.EVENT_READ:
                self._receive(key.fileobj)  # type: ignore[arg-type]
        if exit_code is not None and self._frames.unread == unread:
            raise self._death(exit_code)
        if now >= self._next_check:
            self._check_limits(is_waiting=True)
            self._next_check = time.monotonic() + _TICK_SECONDS

    def _receive(self, connection: socket.socket) -> None:
        data = b""
        try:
            if connection is not self._channel:
                data = connection.recv(_CHUNK_BYTES)
            elif self._frames.fill(connection.recv_into):
                return
        except BlockingIOError:
            return
        except OSError:  # as good as closed
            pass
        if not data or connection is self._status:
            self._selector.unregister(connection)
        if connection is self._output:
            self.printed.feed(data, self.steps)
        elif connection is self._status:
            if not data:
                raise RunnerLost("The fork server stopped while it ran this submission.")
            self._exit_code = int(data)

    def _check_limits(self, *, is_waiting: bool = False) -> None:
        if self._meter is None:
            if self._waited > START_SECONDS:
                raise RunnerLost(f"A child did not start within {START_SECONDS} s.")
            return
        used = self._meter.update(self._waited * is_waiting)
        self._waited = 0.0
        if used.memory > self.limits.memory_bytes:
            raise self._out_of_memory()
        if self._has_written_too_much():
            raise OutOfSpace
        if used.threads > MOST_THREADS:
            raise Stopped(Verdict.RTE, f"The code started more than {MOST_THREADS} threads.")
        if self.timer:
            self.timer.check(used)
        else:
            self.check_time(used)

    def check_time(self, used: Usage) -> None:
        """Hold the child to the problem's time limit."""
        allowed = self.limits.cpu_seconds
        if used.cpu_seconds > allowed:
            raise self._out_of_time(f"running after {allowed:g} s of CPU time")
        if used.clock_seconds > (wall := WALL_PER_CPU * allowed):
            raise self._out_of_time(f"waiting or sleeping after {wall:g} s")

    def _has_written_too_much(self) -> bool:
        if not self.folder or self.folder.is_untouched():
            return False
        pid = self.pid if self._exit_code is None else None
        return scratch.is_over_limit(self.folder.path, len(self.folder.laid_out), pid)

    def _out_of_time(self, doing: str) -> Stopped:
        line = ""
        if timeout_traceback.SIGNALS and self._exit_code is None:
            for number in timeout_traceback.SIGNALS:
                self.interrupt(number)
            line = timeout_traceback.heard(self._channel)
        return Stopped(Verdict.TLE, f"The code was still {doing}.\n{line}".rstrip())

    def _out_of_memory(self) -> Stopped:
        limit = self.limits.memory_mib
        return Stopped(Verdict.MLE, f"The code asked for more than {limit} MiB of memory.")

    def _death(self, exit_code: int) -> Exception:
        if self.used.peak_memory > _NEAR_THE_MEMORY_LIMIT * (self.limits.memory_mib << 20):
            return self._out_of_memory()
        if self._has_written_too_much():
            return OutOfSpace()
        if exit_code >= 0:
            cause = f"ended the process (exit status {exit_code}) and gave no result"
        elif exit_code == -signal.SIGKILL:  # which a confined child cannot send
            return ChildKilled("The host killed the code's process, perhaps for want of memory.")
        else:
            # The sandbox turns the call by which a process aborts into SIGSYS.
            number = signal.SIGABRT if exit_code == -signal.SIGSYS else -exit_code
            cause = f"crashed the interpreter ({signal.strsignal(number)})"
        return Stopped(Verdict.RTE, f"The code {cause}.")
