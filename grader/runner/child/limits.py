"""The kernel's limits on a child. The judge watches it too, so a host may refuse these."""

import math
import mmap
import sys
import time
from contextlib import suppress

_CPU_GRACE_SECONDS = 2  # the judge's own clock comes first; this is for a judge that is stopped


class ResourceLimits:
    def __init__(self) -> None:
        self._start_size: int | None = None
        with suppress(OSError), open("/proc/self/statm", "rb", buffering=0) as statm:
            self._start_size = int(statm.read().split()[0]) * mmap.PAGESIZE

    def lower(self, cpu_seconds: float | None, memory_mib: int) -> None:
        if sys.platform == "win32":
            return
        import resource

        limits = {resource.RLIMIT_CORE: 0}
        if cpu_seconds is not None:
            seconds = time.process_time() + cpu_seconds + _CPU_GRACE_SECONDS
            limits[resource.RLIMIT_CPU] = math.ceil(seconds)
        if self._start_size is not None:
            limits[resource.RLIMIT_AS] = self._start_size + (memory_mib << 20)
        for limit, most in limits.items():
            with suppress(OSError, ValueError, OverflowError):
                resource.setrlimit(limit, (most, most))
