"""The private folder of each child, in which the submission's files are real files.

ROOT/                 one for each judge: see `tempdirs`
    store/            one read-only copy of each file that is in use. No child can reach it
    RANDOM/           one for each child, which can write here and nowhere else
        work/         the submission's files, as hard links into the store
        tmp/          its home, and its folder for temporary files
"""

import os
import secrets
import shutil
import sys
import threading
import weakref
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from grader.model.errors import RunnerLost
from grader.model.submission import File, folders_of
from grader.runner.tempdirs import remove_tree

WORK, TMP = "work", "tmp"
# Each file and folder that the judge lays out (puts in a child's folder) gets this modification
# time, the start of 2000. A confined child cannot set times, so any other time marks its own work.
LAID_OUT_AT = 946_684_800
_READ_ONLY = 0o666 if sys.platform == "win32" else 0o444  # Windows cannot remove a read-only file.


class Store:
    """Keeps one copy of each file on disk for all children, until its `File` is collected."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._folder = os.path.join(root, "store")
        self._paths: weakref.WeakKeyDictionary[File, str] = weakref.WeakKeyDictionary()
        self._numbers = count()
        self._lock = threading.Lock()

    def link(self, file: File, destination: str) -> None:
        """Make the file appear at the destination, unless it cannot be read."""
        with self._lock:
            if file not in self._paths:
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                self._paths[file] = os.path.join(self._folder, str(next(self._numbers)))
                weakref.finalize(file, Path(self._paths[file]).unlink, missing_ok=True)
            stored = self._paths[file]
            if not _is_as_laid_out(stored):  # It is new, or unconfined code has changed it.
                try:
                    data = file.read(file.size)
                except OSError:
                    return
                Path(stored).unlink(missing_ok=True)
                _write(stored, data)
        try:
            os.link(stored, destination)
        except FileExistsError:  # Two names differ only in case, which this file system ignores.
            pass
        except OSError:  # This file system has no hard links, or no more for this file.
            shutil.copy2(stored, destination)


class ChildFolder:
    """Creates, fills and removes one child's folder. Raises OSError if the disk is full."""

    def __init__(self, store: Store) -> None:
        self.name = secrets.token_hex(12)
        self.path = os.path.join(store.root, self.name)
        self._store = store
        self._work = os.path.join(self.path, WORK)
        self._own = [self.path, self._work, os.path.join(self.path, TMP)]
        self._within_work: list[str] = []
        self._has_files = False
        try:
            _make_folders(self._own)
        except FileNotFoundError:
            raise RunnerLost("The judge's temporary folder has been removed.") from None
        except OSError:
            self.remove()
            raise
        _set_times(self._own)

    @property
    def laid_out(self) -> list[str]:
        """The paths of the folders that the judge has made."""
        return self._own + self._within_work

    def lay_out(self, files: Mapping[str, File]) -> None:
        """Put these files in the work folder, by their paths, in place of any earlier ones."""
        if self._has_files:
            remove_tree(self._work)
            _make_folders([self._work])
        elif not files:
            return
        self._has_files = bool(files)
        folders = folders_of(files)
        self._within_work = [f"{self._work}/{folder}" for folder in sorted(folders)]
        _make_folders(self._within_work)
        for path, file in files.items():
            if path not in folders:  # A zip can hold a file and a folder of one name.
                self._store.link(file, f"{self._work}/{path}")
        _set_times(self.laid_out)

    def is_untouched(self) -> bool:
        """Say whether the child has never made, removed or renamed anything here."""
        return all(map(_is_as_laid_out, self.laid_out))

    def remove(self) -> None:
        remove_tree(self.path)


def new_child_folder(store: Store | None) -> ChildFolder | None:
    """Make a child's folder, or return None if that fails. A single file is graded without one."""
    with suppress(OSError):
        return ChildFolder(store) if store else None
    return None


def _make_folders(paths: Collection[str]) -> None:
    for path in paths:
        with suppress(FileExistsError):
            os.mkdir(path)
        os.chmod(path, 0o777)  # The child may be another user. ROOT keeps other users out.


def _write(path: str, data: bytes) -> None:
    Path(path).write_bytes(data)
    os.chmod(path, _READ_ONLY)
    _set_times([path])


def _set_times(paths: Collection[str]) -> None:
    for path in paths:
        os.utime(path, (LAID_OUT_AT, LAID_OUT_AT))


def _is_as_laid_out(path: str) -> bool:
    try:
        return os.stat(path).st_mtime == LAID_OUT_AT
    except OSError:
        return False
