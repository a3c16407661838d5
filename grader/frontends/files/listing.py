"""List what a folder or a zip holds, in one form for both. No file is read until it is needed."""

import os
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from grader.frontends.files import archive
from grader.model.submission import File, is_ignored

_LINK = "This is a link, which is never followed."


class Entry(NamedTuple):
    """A file or a folder in a listing.

    path: relative, with forward slashes. A folder's path ends in a slash.
    file: None for a folder, and for anything that cannot be read.
    obstacle: a sentence that says why it cannot be read, or "" if it can.
    """

    path: str
    file: File | None = None
    obstacle: str = ""

    @property
    def is_ignored(self) -> bool:
        """Say whether it belongs to a tool, as `.git` does, or lies in a folder that does."""
        return any(map(is_ignored, self.path.split("/")))


def in_folder(root: Path, leaving_out: Collection[Path] = ()) -> Iterator[Entry]:
    """Yield the entries of a folder, sorted by name, and then those of each subfolder in turn.

    An ignored folder is listed but not entered. Raises OSError if the root cannot be read.

    leaving_out: files and folders that are neither listed nor entered.
    """
    left_out = {str(path.resolve()) for path in leaving_out}
    waiting = [(str(root.resolve()), "")]
    while waiting:
        folder, prefix = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except OSError as error:
            if not prefix:
                raise
            yield Entry(prefix, obstacle=f"The folder cannot be read ({error.strerror}).")
            continue
        subfolders = []
        for item in items:
            if item.path not in left_out:
                entry = _entry_of(item, prefix + item.name)
                yield entry
                if entry.path.endswith("/") and not is_ignored(item.name):
                    subfolders.append((item.path, entry.path))
        waiting += reversed(subfolders)


def in_zip(zipped: ZipFile) -> Iterator[Entry]:
    """Yield the zip's entries in its own order. Two of them may have the same path."""
    for member in zipped.infolist():
        path = archive.name_of(member)
        if path.endswith("/"):
            yield Entry(path)
        elif archive.is_link(member):
            yield Entry(path, obstacle=_LINK)
        else:
            yield Entry(path, File(path, member.file_size, partial(archive.read, zipped, member)))


def read_file(path: Path, most: int) -> bytes:
    """Return up to `most` bytes of a file. It may be a pipe, whose size is given as 0."""
    with path.open("rb") as file:
        return file.read(min(most, os.fstat(file.fileno()).st_size or most))


def file_at(path: Path, name: str) -> File:
    """Return a `File` that reads `path` on demand, and is `name` in messages. Raises OSError."""
    return File(name, path.stat().st_size, partial(read_file, path))


def _entry_of(item: os.DirEntry[str], path: str) -> Entry:
    try:
        if item.is_dir(follow_symlinks=False):
            return Entry(f"{path}/")
        if item.is_symlink():
            return Entry(path, obstacle=_LINK)
        if not item.is_file():
            return Entry(path, obstacle="This is not an ordinary file.")
        return Entry(path, file_at(Path(item.path), path))
    except OSError as error:
        return Entry(path, obstacle=f"The file cannot be read ({error.strerror}).")
