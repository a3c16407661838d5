"""Read a skeleton: a course's code and data files, over which a student's own are laid."""

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from weakref import WeakValueDictionary

from grader.model.errors import PackError
from grader.model.submission import DATA_BYTES, MOST_FILES, File, is_ignored

_SECRET_FOLDERS = ("solutions", "testcases")
# The problems of one skeleton share each `File`, so that a judge writes it to disk only once.
_FILES: WeakValueDictionary[object, File] = WeakValueDictionary()


@dataclass(frozen=True)
class Skeleton:
    """A folder of the pack that students get whole, so nothing in it may be secret."""

    root: Path  # the pack's folder
    folder: str  # relative to `root`
    protected: tuple[str, ...] = ()  # patterns of the files that a student's copy never replaces

    def check(self) -> None:
        """Raise ValueError unless the folder exists within the pack, outside the secret ones."""
        steps = PurePosixPath(self.folder).parts
        if not steps or ".." in steps or Path(self.folder).anchor or steps[0] in _SECRET_FOLDERS:
            raise ValueError("skeleton must be a folder within the pack, and not a secret one")
        if not (self.root / self.folder).is_dir():
            raise ValueError(f"the skeleton {self.folder!r} is not a folder of the pack")

    @cached_property
    def files(self) -> dict[str, File]:
        """The skeleton's files, by their paths within it. Raises PackError."""
        files = files_in(self.root, self.folder)
        for pattern in self.protected:
            if not any(_matches(name, pattern) for name in files):
                raise PackError(self.folder, f"has no file that matches the protected {pattern!r}")
        return files

    def protects(self, path: str) -> bool:
        """Say whether a student's file at this path must not replace the skeleton's.

        If `a.py` is protected then so is `a/__init__.py`, which Python would import in its place.
        """
        as_module = path.removesuffix("/__init__.py") + ".py"
        return any(
            name in self.files and _matches(name, pattern)
            for name in (path, as_module)
            for pattern in self.protected
        )


def files_in(root: Path, folder: str) -> dict[str, File]:
    """Return the files of one of the pack's folders, by their paths within it. Raises PackError."""
    top, files = root / folder, {}
    for parent, folders, names in os.walk(top, followlinks=True):
        folders[:] = sorted(name for name in folders if not is_ignored(name))
        for path in (Path(parent, name) for name in sorted(names) if not is_ignored(name)):
            name = path.relative_to(top).as_posix()
            size = _checked_size(root, folder, name)
            file = File(name, size, partial(_read, path))
            files[name] = _FILES.setdefault((path, name, size, path.stat().st_mtime_ns), file)
        if len(files) > MOST_FILES:
            raise PackError(folder, f"holds more than {MOST_FILES:,} files")
    return files


def _checked_size(root: Path, folder: str, name: str) -> int:
    """Return a file's size in bytes. Raises PackError if it cannot be used."""
    path, error = root / folder / name, partial(PackError, f"{folder}/{name}")
    is_secret = any(path.resolve().is_relative_to(root / each) for each in _SECRET_FOLDERS)
    if is_secret and not folder.startswith(tuple(f"{each}/" for each in _SECRET_FOLDERS)):
        raise error("is a link to a secret file of the pack, which students would get")
    if not path.is_file():
        raise error("cannot be read")
    if (size := path.stat().st_size) > DATA_BYTES:
        raise error(f"is over the size limit of {DATA_BYTES >> 20} MiB")
    return size


def _matches(path: str, pattern: str) -> bool:
    """Say whether the path matches a glob pattern, or lies in the folder that the pattern names."""
    return fnmatchcase(path, pattern) or path.startswith(f"{pattern.rstrip('/')}/")


def _read(path: Path, max_bytes: int) -> bytes:
    with path.open("rb") as file:
        return file.read(max_bytes)
