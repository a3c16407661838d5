"""Have the kernel limit a child's memory. If the host refuses, the judge's meter still holds."""

import mmap
import os
import sys
from contextlib import suppress

import psutil

if sys.platform != "win32":
    import resource


class Memory:
    """This process's memory. Make it before the child is confined, while it can open /proc."""

    def __init__(self) -> None:
        self._statm: int | None = None
        with suppress(OSError):
            self._statm = os.open("/proc/self/statm", os.O_RDONLY)
        self._start_size = self.size() if self._statm is not None else None

    def size(self) -> int:
        """Return the bytes of address space in use or, where there is no /proc, those resident."""
        if self._statm is None:
            return int(psutil.Process().memory_info().rss)
        try:
            return int(os.pread(self._statm, 100, 0).split()[0]) * mmap.PAGESIZE
        except (OSError, ValueError, IndexError):  # The submission has closed the descriptor.
            return 0

    def limit(self, memory_bytes: int, *, is_permanent: bool) -> None:
        """Let the address space grow by at most `memory_bytes` from its size at the start.

        is_permanent: lower the hard limit too, so that the submission cannot raise it again.
        """
        if sys.platform != "win32" and self._start_size is not None:
            most = self._start_size + memory_bytes
            with suppress(OSError, ValueError, OverflowError):
                hard = most if is_permanent else resource.getrlimit(resource.RLIMIT_AS)[1]
                resource.setrlimit(resource.RLIMIT_AS, (most, hard))
