"""The entries of a download, in one form whether it is a folder or a zip.

An entry is a file or a folder. No file is read until it is needed.
"""

import errno
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from grader.frontends.batch.ignored_files import is_hidden_work
from grader.frontends.files import archive, listing, submissions
from grader.frontends.files.archive import Allowance, BadSource
from grader.frontends.files.submissions import Files
from grader.model.submission import is_ignored

# The most files that a class's zip may list, not counting those inside students' own zips. It
# bounds the memory that the zip's index takes.
MOST_LISTED = 500_000


class Entry(Protocol):
    """A file or a folder of the download."""

    @property
    def is_folder(self) -> bool: ...

    def children(self) -> dict[str, "Entry"]:
        """Return a folder's entries by name, without those that tools make. Raises OSError."""

    def files(self) -> Files:
        """Return every file by its path within this entry, which is "" for the entry itself.

        Raises OSError.
        """


@contextmanager
def opened(source: Path, leaving_out: Collection[Path]) -> Iterator[Entry]:
    """Open a download, and give its top folder. Raises `BadSource`.

    leaving_out: paths in a folder that are not anyone's work, such as the command's own output.
    """
    if source.is_dir():
        yield _OnDisk(source.resolve(), {path.resolve() for path in leaving_out})
    elif source.is_file() and source.suffix.lower() == ".zip":
        with archive.opened(source.open("rb", buffering=0), Allowance(MOST_LISTED, 0)) as zipped:
            members = [
                member._replace(path=member.path.removeprefix("./").lstrip("/"))
                for member in listing.in_zip(zipped)
            ]
            yield _InZip(members, is_folder=True)
    else:
        raise BadSource("SOURCE must be a folder or a .zip file.")


@dataclass(frozen=True)
class _OnDisk:
    path: Path
    leaving_out: Collection[Path]

    @property
    def is_folder(self) -> bool:
        return self.path.is_dir() and not self.path.is_symlink()

    def children(self) -> dict[str, Entry]:
        return {
            path.name: _OnDisk(path, self.leaving_out)
            for path in sorted(self.path.iterdir())
            if path not in self.leaving_out and _may_be_work(path.name, path.is_dir())
        }

    def files(self) -> Files:
        if self.is_folder:
            return submissions.files_of(listing.in_folder(self.path))
        if self.path.is_symlink() or not self.path.is_file():
            raise OSError(errno.EINVAL, f"{self.path.name} is a link, or is not an ordinary file")
        return {"": listing.file_at(self.path, self.path.name)}


@dataclass(frozen=True)
class _InZip:
    members: Sequence[listing.Entry]  # with their paths within this entry
    is_folder: bool

    def children(self) -> dict[str, Entry]:
        members = defaultdict(list)
        folders = set()
        for member in self.members:
            name, slash, rest = member.path.partition("/")
            if name and _may_be_work(name, bool(slash)):
                members[name].append(member._replace(path=rest))
                if slash:
                    folders.add(name)
        return {name: _InZip(members[name], name in folders) for name in sorted(members)}

    def files(self) -> Files:
        return submissions.files_of(self.members)


def _may_be_work(name: str, is_folder: bool) -> bool:
    """Say whether an entry may be a student's work, even if its name starts with a dot."""
    return not is_ignored(name) or is_hidden_work(name, is_folder)
