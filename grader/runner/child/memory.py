"""The kernel's limit on a child's memory. The judge watches it too, so a host may refuse it."""

import mmap
import os
import sys
from contextlib import suppress

import psutil

if sys.platform != "win32":
    import resource


class Memory:
    """Make this before the child is confined, while it can still open /proc."""

    def __init__(self) -> None:
        self._statm: int | None = None
        with suppress(OSError):
            self._statm = os.open("/proc/self/statm", os.O_RDONLY)
        self._start_size = self.size() if self._statm is not None else None

    def size(self) -> int:
        """In bytes: the address space where that is what is limited, or else what is resident."""
        if self._statm is None:
            return int(psutil.Process().memory_info().rss)
        try:
            return int(os.pread(self._statm, 100, 0).split()[0]) * mmap.PAGESIZE
        except (OSError, ValueError, IndexError):  # the submission closed it
            return 0

    def limit(self, memory_bytes: int, *, for_good: bool) -> None:
        if sys.platform != "win32" and self._start_size is not None:
            most = self._start_size + memory_bytes
            with suppress(OSError, ValueError, OverflowError):
                hard = most if for_good else resource.getrlimit(resource.RLIMIT_AS)[1]
                resource.setrlimit(resource.RLIMIT_AS, (most, hard))
