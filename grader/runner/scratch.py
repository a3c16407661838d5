"""Measure what a child has written in its folder.

The kernel limits the size of one file, but neither the number of files nor their total size. So
the judge measures those while it waits, as it does the child's memory.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from grader.model.submission import SCRATCH_BYTES
from grader.runner.folders import LAID_OUT_AT
from grader.runner.tempdirs import PREFIX

_LEAST_BYTES = 4096  # An empty file or a folder counts as this much, so their number is bounded.
# A file that is removed and closed, but still mapped, counts as this much: its size cannot be
# found.
_MAPPED_BYTES = SCRATCH_BYTES // 4


def is_over_limit(path: str, folders: int, pid: int | None) -> bool:
    """Say whether a child has written too much.

    path: the child's folder.
    folders: how many folders the judge made there, which do not count.
    pid: the child's, if it is still alive.
    """
    try:
        named = written_bytes(path, folders)
    except FileNotFoundError:
        # A child that renamed a folder over and over could keep it from ever being counted.
        with _paused(pid):
            named = written_bytes(path, folders, missing_ok=True)
    return named + (_removed_bytes(pid) if pid and sys.platform == "linux" else 0) > SCRATCH_BYTES


def written_bytes(path: str, folders: int, *, missing_ok: bool = False) -> int:
    """Add up the child's own files and folders, in bytes. Stop once the total is past the limit.

    path, folders: as for `is_over_limit`.
    missing_ok: skip what vanishes during the count, in place of raising FileNotFoundError.
    """
    total, waiting = (1 - folders) * _LEAST_BYTES, [path]
    while waiting and total <= SCRATCH_BYTES:
        try:
            with os.scandir(waiting.pop()) as listing:
                for entry in listing:
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                        total += _LEAST_BYTES
                    else:
                        total += _size(entry.stat(follow_symlinks=False))
        except (FileNotFoundError, NotADirectoryError) as error:
            if not missing_ok:
                raise FileNotFoundError from error
        except OSError:  # A folder that is unreadable, or nested too deeply, could hold anything.
            return SCRATCH_BYTES + 1
    return total


def _size(status: os.stat_result) -> int:
    """Return the bytes that a file counts for. One that the judge laid out is free."""
    return 0 if status.st_mtime == LAID_OUT_AT else max(status.st_size, _LEAST_BYTES)


def _removed_bytes(pid: int) -> int:
    """Add up the files that have no name any more, but that the child still has open or mapped."""
    sizes = {}
    with suppress(OSError), open(f"/proc/{pid}/maps", "rb") as maps:
        for line in maps:
            if line.endswith(b" (deleted)\n") and PREFIX.encode() in line:
                inode = int(line.split()[4])
                sizes[inode] = _MAPPED_BYTES
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            with suppress(OSError):
                if (status := descriptor.stat()).st_nlink == 0:
                    sizes[status.st_ino] = _size(status)
    return sum(sizes.values())


@contextmanager
def _paused(pid: int | None) -> Iterator[None]:
    if pid is None or sys.platform == "win32":
        yield
        return
    with suppress(OSError):
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(OSError):
            os.kill(pid, signal.SIGCONT)
