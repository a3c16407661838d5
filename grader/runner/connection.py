"""The judge's end of one child: sends and receives, and enforces the limits while it waits."""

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
from grader.runner import cancellation, scratch, sleeping, timeout_traceback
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

START_SECONDS = 300  # long enough for torch to load from a cold disk on a busy host
WALL_PER_CPU = 3  # The wall-time limit, which stops sleeping code, is this times the CPU limit.
MAX_THREADS = 512  # enough for a thread pool, but too few to use up the host's process ids
LOADING_SECONDS = 45  # for running a notebook's statements, on top of the problem's own time

# The time between checks of the limits. A longer one lets a child overshoot them further, and a
# shorter one costs the judge more CPU time.
_TICK_SECONDS = 0.02
# Waking the judge for each reply costs both sides more than a small case does. So while more than a
# few replies are due, the judge sleeps for about as long as that many quick cases take.
_FEW_REPLIES = 4
_QUICK_CASE_SECONDS = 5e-5
_CHUNK_BYTES = 1 << 18  # the most output to read at once, and the limit on a child's first reply
# A child that dies after using this share of its memory limit is taken to have failed to allocate.
# A lower share would report other crashes as MLE, and a higher one would report more MLE as RTE.
_NEAR_THE_MEMORY_LIMIT = 0.85
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def max_grade_seconds(cpu_seconds: float) -> float:
    """Return the most seconds that loading a file and running its cases take on an idle host."""
    return LOADING_SECONDS + 2 * WALL_PER_CPU * cpu_seconds


class Timer(Protocol):
    """Replaces the problem's time limit while a file's top level runs.

    `notice` gets each frame that says which statement the child is at. `check` is called at each
    check of the limits, and raises to stop the child.
    """

    def notice(self, header: dict[str, Any]) -> None: ...
    def check(self, used: Usage) -> None: ...


class ChildConnection:
    """The sockets, the folder and the measurements of one child.

    sockets: the judge's ends of its status, channel and output sockets.
    stop: kills the child, where closing its status socket is not enough.
    """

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
        self._waited = 0.0  # seconds spent waiting since the meter's last reading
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
        """Kill the child, and remove its folder."""
        self._stop()
        for connection in (self._status, self._channel, self._output):
            connection.close()
        if self.folder:
            self.folder.remove()

    @property
    def used(self) -> Usage:
        return self._meter.used if self._meter else Usage()

    def wait_until_ready(self) -> None:
        """Wait for the child to confine itself and say that it is ready, then start the meter."""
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
        """Send the child this signal, unless it has already ended."""
        if self._exit_code is None:
            with suppress(OSError):  # A child that does not react is killed later anyway.
                os.kill(self.pid, number)

    def cap_cpu_time(self, cpu_seconds: float) -> None:
        """Have the kernel limit the child's CPU time, in case the judge is suspended.

        A child may not set this limit itself, or it could have itself killed as if by the host.
        """
        if sys.platform == "linux":
            import resource

            with suppress(OSError, OverflowError):
                most = math.ceil(max_grade_seconds(cpu_seconds))
                resource.prlimit(self.pid, resource.RLIMIT_CPU, (most, most))

    def exchange(self, request: bytes, reply_limits: Sequence[int]) -> Iterator[Frame]:
        """Send a request, and yield one reply for each limit, of at most that many bytes.

        By the time that the last reply is yielded, all of the child's output has been read. Raises
        `Stopped` if the child dies or breaks a limit, and `BadFrame` if it breaks the protocol.
        """
        self.steps += len(reply_limits)
        self._unsent = memoryview(request)
        self._send()
        for number, max_bytes in enumerate(reply_limits, start=1):
            left = len(reply_limits) - number
            if left > _FEW_REPLIES and not (self._frames.unread or self._unsent):
                time.sleep(min(left * _QUICK_CASE_SECONDS, _TICK_SECONDS))
            frame = self._next_frame(max_bytes)
            if frame == NEEDS_PRELOAD and not self.is_preloaded:
                raise NeedsPreload
            if frame == OUT_OF_MEMORY:
                self._check_limits()
                raise self._out_of_memory()
            if number == len(reply_limits):
                while self.printed.ended < self.steps:
                    if self._frames.unread:  # The child has sent more than was asked for.
                        raise BadFrame
                    self._wait()
                self._check_limits()
            yield frame

    def _next_frame(self, max_bytes: int) -> Frame:
        """Wait for the next reply, and handle any frame that the child sends unasked."""
        while True:
            if (frame := self._frames.take(max_bytes)) is None:
                self._wait()
            elif self.timer and is_notice(frame):
                self.timer.notice(unpack(frame)[0])
            elif asks_for_adjustment(frame):
                raise NeedsAdjustment(unpack(frame)[0].get("adjust"))
            else:
                return frame

    def _send(self) -> None:
        """Send as much of the request as the channel takes without blocking."""
        try:
            self._unsent = self._unsent[self._channel.send(self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:  # The child has closed its end, and its exit code will say why.
            self._unsent = memoryview(b"")
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if self._unsent else 0)
        with suppress(KeyError):
            self._selector.modify(self._channel, events)

    def _wait(self) -> None:
        """Serve the sockets for up to one tick. Raises once a dead child has no more to read."""
        cancellation.check()
        exit_code = self._exit_code
        unread = self._frames.unread
        start = time.monotonic()
        ready = self._selector.select(_TICK_SECONDS if exit_code is None else 0)
        now = time.monotonic()
        # A wait of over a second means that the judge was suspended, which is not the child's
        # fault.
        self._waited += min(now - start, 1.0)
        for key, events in ready:
            if events & selectors.EVENT_WRITE:
                self._send()
            if events & selectors.EVENT_READ:
                self._receive(key.fileobj)  # type: ignore[arg-type]
        if exit_code is not None and self._frames.unread == unread:
            raise self._error_for_exit(exit_code)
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
        except OSError:  # Treat the socket as closed.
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
        """Measure the child, and raise `Stopped` if it is over any limit.

        is_waiting: whether the time waited may count as idle. A child that has replied is asleep
            too, but only because it awaits the next request.
        """
        if self._meter is None:
            if self._waited > START_SECONDS:
                raise RunnerLost(f"A child did not start within {START_SECONDS} s.")
            return
        used = self._meter.update(self._waited if is_waiting else 0.0)
        self._waited = 0.0
        sleeping.note(used)
        if used.memory > self.limits.memory_bytes:
            raise self._out_of_memory()
        if self._has_written_too_much():
            raise OutOfSpace
        if used.threads > MAX_THREADS:
            raise Stopped(Verdict.RTE, f"The code started more than {MAX_THREADS} threads.")
        if self.timer:
            self.timer.check(used)
        else:
            self.check_time(used)

    def check_time(self, used: Usage) -> None:
        """Raise `Stopped` if the child is over the problem's limit on CPU time or wall time."""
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
        """Return the error for a timeout, with the line that the child is on if it will tell."""
        line = ""
        if timeout_traceback.SIGNALS and self._exit_code is None:
            for number in timeout_traceback.SIGNALS:
                self.interrupt(number)
            line = timeout_traceback.read_location(self._channel)
        return Stopped(Verdict.TLE, f"The code was still {doing}.\n{line}".rstrip())

    def _out_of_memory(self) -> Stopped:
        limit = self.limits.memory_mib
        return Stopped(Verdict.MLE, f"The code asked for more than {limit} MiB of memory.")

    def _error_for_exit(self, exit_code: int) -> Exception:
        """Return the error that explains a child's death. A negative code is a signal's number."""
        if self.used.peak_memory > _NEAR_THE_MEMORY_LIMIT * (self.limits.memory_mib << 20):
            return self._out_of_memory()
        if self._has_written_too_much():
            return OutOfSpace()
        if exit_code >= 0:
            cause = f"ended the process (exit status {exit_code}) and gave no result"
        elif exit_code == -signal.SIGKILL:  # A confined child cannot send this signal.
            return ChildKilled("The host killed the code's process, perhaps for want of memory.")
        else:
            # The sandbox turns the call by which a process aborts into SIGSYS.
            number = signal.SIGABRT if exit_code == -signal.SIGSYS else -exit_code
            cause = f"crashed the interpreter ({signal.strsignal(number)})"
        return Stopped(Verdict.RTE, f"The code {cause}.")
