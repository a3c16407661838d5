"""Measure, from outside, the time, memory and threads that a child has used since it was ready."""

import os
import re
import sys
import time
from contextlib import suppress
from typing import NamedTuple

_STATUS = re.compile(rb"\n(State|VmHWM|VmRSS|RssAnon|RssShmem|Threads):\s*(\w+)")
_BUSY = (b"R", b"D")  # running, waiting for a processor, or waiting for the disk


class Usage(NamedTuple):
    """What a child has used, beyond what it started with. Memory is in bytes."""

    cpu_seconds: float = 0.0
    idle_seconds: float = 0.0  # time with every thread asleep, which a busy host cannot inflate
    memory: int = 0
    peak_memory: int = 0
    threads: int = 0

    @property
    def clock_seconds(self) -> float:
        """The wall time that the child would have taken on an idle host."""
        return self.cpu_seconds + self.idle_seconds


class _Reading(NamedTuple):
    cpu_seconds: float = 0.0
    memory: int = 0
    peak_memory: int = 0
    threads: int = 0
    is_busy: bool | None = None  # None if the host does not tell


class Meter:
    """Measures one process, relative to its state when the meter was made."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._read = _read_proc if sys.platform == "linux" else _read_psutil
        self._start = self._read(pid) or _Reading()
        self.used = Usage()

    def restart_clocks(self) -> None:
        """Count CPU time and idle time from zero again. Memory and threads are not reset."""
        self.update()
        forgiven = self.used.cpu_seconds
        self._start = self._start._replace(cpu_seconds=self._start.cpu_seconds + forgiven)
        self.used = self.used._replace(cpu_seconds=0.0, idle_seconds=0.0)

    def update(self, waited: float = 0.0) -> Usage:
        """Take a new reading, and return the usage so far.

        waited: the seconds for which the judge has waited since the last reading. They count as
            idle time unless the child is busy.
        """
        if now := self._read(self._pid):  # Once the child has gone, the last reading stands.
            start, last = self._start, self.used
            cpu_seconds = max(now.cpu_seconds - start.cpu_seconds, 0)
            is_busy = cpu_seconds > last.cpu_seconds if now.is_busy is None else now.is_busy
            self.used = Usage(
                cpu_seconds,
                last.idle_seconds + (0 if is_busy else waited),
                max(now.memory - start.memory, 0),
                max(now.peak_memory - start.peak_memory, last.peak_memory),
                now.threads - start.threads,
            )
        return self.used


def _read_proc(pid: int) -> _Reading | None:
    """Take a reading on Linux, where /proc gives memory in KiB."""
    try:
        # This is the id of the process's CPU clock, as clock_getcpuclockid(3) computes it.
        cpu_seconds = time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return _read_psutil(pid)
    status = dict(_STATUS.findall(_read_proc_file(pid, "status")))
    # Pages of shared libraries are not the submission's.
    own = int(status.get(b"RssAnon", status.get(b"VmRSS", 0))) + int(status.get(b"RssShmem", 0))
    threads = int(status.get(b"Threads", 0))
    is_busy = status.get(b"State") in _BUSY or (threads > 1 and _has_busy_thread(pid))
    return _Reading(cpu_seconds, own << 10, int(status.get(b"VmHWM", own)) << 10, threads, is_busy)


def _has_busy_thread(pid: int) -> bool:
    with suppress(OSError):
        stats = (
            _read_proc_file(pid, f"task/{thread}/stat")
            for thread in os.listdir(f"/proc/{pid}/task")
        )
        return any(stat.rpartition(b") ")[2][:1] in _BUSY for stat in stats)
    return False


def _read_proc_file(pid: int, name: str) -> bytes:
    with suppress(OSError):
        fd = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
        try:
            return os.read(fd, 8192)
        finally:
            os.close(fd)
    return b""


def _read_psutil(pid: int) -> _Reading | None:
    """Take a less detailed reading on any host. Return None if the process has gone."""
    import psutil

    try:
        process = psutil.Process(pid)
        times, resident = process.cpu_times(), process.memory_info().rss
        return _Reading(times.user + times.system, resident, resident, process.num_threads())
    except psutil.Error:
        return None
