"""Notice each save of one file.

Polling its name sees a save by renaming, through a link or on a network drive as it sees any other.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.runner.source import read_bounded

_POLL_SECONDS = 0.015


def each_save(path: Path) -> Iterator[bytes]:
    """The file's content now, and again after every save, for ever."""
    given = previous = None
    while True:
        stamp = _stamp(path)
        # An editor empties or moves the file before it writes, so wait until that has settled.
        if stamp is not None and stamp == previous and stamp != given:
            with suppress(OSError):  # it was moved again just now
                content, given = read_bounded(path), stamp
                yield content
        previous = stamp
        time.sleep(_POLL_SECONDS)


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
