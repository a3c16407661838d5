"""What a child has used since it was ready, measured from outside it."""

import os
import re
import sys
import time
from contextlib import suppress
from typing import NamedTuple

_STATUS = re.compile(rb"\n(VmHWM|VmRSS|RssAnon|RssShmem|Threads):\s*(\d+)")


class Usage(NamedTuple):
    cpu_seconds: float = 0.0
    queued_seconds: float = 0.0  # ready to run while other work held every core
    memory: int = 0
    peak_memory: int = 0
    threads: int = 0


class Meter:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._read = _read_proc if sys.platform == "linux" else _read_psutil
        self._start = self._read(pid) or Usage()
        self.used = Usage()

    def update(self) -> Usage:
        if now := self._read(self._pid):  # once the child has gone, the last reading stands
            used = Usage(*(max(a - b, 0) for a, b in zip(now, self._start, strict=True)))  # type: ignore[arg-type]
            self.used = used._replace(peak_memory=max(used.peak_memory, self.used.peak_memory))
        return self.used


def _read_proc(pid: int) -> Usage | None:
    try:
        cpu_seconds = time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid(3) returns
    except OSError:
        return _read_psutil(pid)
    status = {name: int(number) for name, number in _STATUS.findall(_proc(pid, "status"))}
    schedule = _proc(pid, "schedstat").split()
    # Pages of shared libraries are not the submission's.
    own = status.get(b"RssAnon", status.get(b"VmRSS", 0)) + status.get(b"RssShmem", 0)
    return Usage(
        cpu_seconds,
        int(schedule[1]) / 1e9 if schedule else 0.0,
        own << 10,
        status.get(b"VmHWM", own) << 10,
        status.get(b"Threads", 0),
    )


def _proc(pid: int, name: str) -> bytes:
    with suppress(OSError):
        fd = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
        try:
            return os.read(fd, 8192)
        finally:
            os.close(fd)
    return b""


def _read_psutil(pid: int) -> Usage | None:
    import psutil

    try:
        process = psutil.Process(pid)
        times, resident = process.cpu_times(), process.memory_info().rss
        return Usage(times.user + times.system, 0.0, resident, resident, process.num_threads())
    except psutil.Error:
        return None
