"""Make a judge's temporary folder, and see that it is removed, however the judge ends.

The judge and its fork server each remove the folder when the other dies. If both die at once,
the next judge on the host removes it: a folder is in use only while some process holds its lock.
"""

import os
import secrets
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PREFIX = "tensorgrade-run-"
# Code can nest folders until their paths are too long for the kernel. So a folder whose path has
# more characters than this is moved to the top before it is removed.
_LONGEST_PATH = 1000
_REMOVAL_SECONDS = 5  # how long to keep trying, before a folder is left for the next judge


def possible_parents() -> list[str]:
    """Return where to try making the folder, best first. Read-only containers may need /dev/shm."""
    found = ["/tmp", "/dev/shm"] if sys.platform == "linux" else []
    with suppress(FileNotFoundError):
        found.insert(0, tempfile.gettempdir())
    return [os.path.realpath(folder) for folder in found]


class LockedFolder:
    """A new private folder, which other judges leave alone until `remove` or this process's end."""

    def __init__(self, parent: str) -> None:
        while True:
            self.path = tempfile.mkdtemp(prefix=PREFIX, dir=parent)
            # Another judge may take it for abandoned in the moment before it is locked.
            with suppress(BlockingIOError, FileNotFoundError):
                self._lock = _lock(self.path)
                if os.path.isdir(self.path):
                    return
                os.close(self._lock)

    @classmethod
    def in_first_of(cls, parents: Iterable[str]) -> "LockedFolder | None":
        """Make one in the first of these folders that can be written to, if there is any."""
        for parent in parents:
            with suppress(OSError):
                _remove_abandoned(parent)
                return cls(parent)
        return None

    def remove(self) -> None:
        os.close(self._lock)
        remove_tree(self.path)


def _lock(folder: str) -> int:
    """Return a descriptor that holds the folder's lock. Raises OSError if another holds it."""
    if sys.platform == "win32":
        # Windows refuses to remove a file that any process has open.
        Path(folder, "lock").unlink(missing_ok=True)
        return os.open(Path(folder, "lock"), os.O_CREAT | os.O_RDWR)
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _remove_abandoned(parent: str) -> None:
    """Remove the folders that this user's dead judges left: those that nobody has locked."""
    for folder in Path(parent).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if sys.platform == "win32" or folder.lstat().st_uid == os.geteuid():
                os.close(_lock(str(folder)))
                remove_tree(str(folder))


def remove_tree(top: str) -> None:
    """Remove a folder in which a dying child may still be writing. It never raises."""
    deadline = time.monotonic() + _REMOVAL_SECONDS
    while True:
        with suppress(OSError):
            return _remove_once(top)
        if not os.path.lexists(top) or time.monotonic() > deadline:
            return
        time.sleep(0.005)


def _remove_once(top: str) -> None:
    """Remove a folder. Unlike `shutil.rmtree`, this copes with any depth and unreadable folders."""
    waiting = [top]
    while waiting:
        folder, depth = waiting[-1], len(waiting)
        with os.scandir(folder) as listing:
            entries = list(listing)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            path = entry.path
            os.chmod(path, 0o700)
            if len(path) > _LONGEST_PATH:
                path = os.path.join(top, secrets.token_hex(8))
                os.rename(entry.path, path)
            waiting.append(path)
        if len(waiting) == depth:  # It has no subfolders left.
            os.rmdir(waiting.pop())
