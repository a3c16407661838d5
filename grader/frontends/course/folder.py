"""Write the files of the output folder, without ever losing a teacher's edits to them."""

import hashlib
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from grader.model.files import write_atomically


class OutputFolder:
    """The output folder, during one run. File names are paths relative to `root`.

    A file that is not as the last run left it is copied to `edited/` before it is replaced or
    removed.

    before: the last run's `written`, by which edits are detected.
    """

    def __init__(self, root: Path, before: Mapping[str, str]) -> None:
        self.written: dict[str, str] = {}  # a hash of each file of this run, by its name
        self.remarks: list[str] = []  # for the teacher
        self._root = root
        self._before = before

    def write(self, name: str, text: str) -> None:
        """Write a file, but leave an edited one alone if `text` is the same as in the last run."""
        path, data = self._root / name, text.encode(errors="backslashreplace")
        self.written[name] = _hash(data)
        if path.exists() and (path.read_bytes() == data or self._before.get(name) == _hash(data)):
            return
        self._back_up_if_edited(name)
        path.parent.mkdir(0o700, exist_ok=True)
        write_atomically(path, data)

    def prepare_to_replace(self, name: str, data: bytes) -> None:
        """Note that the caller will write this file, and keep a copy of any edited version."""
        path = self._root / name
        self.written[name] = _hash(data)
        if path.exists() and path.read_bytes() != data:
            self._back_up_if_edited(name)

    def remove_stale_files(self) -> None:
        """Remove the files that the last run wrote and this one has not.

        They could otherwise be sent to students, or imported, by mistake.
        """
        for name in self._before.keys() - self.written.keys():
            path = self._root / name
            is_ours = path.resolve().is_relative_to(self._root.resolve()) and path.is_file()
            # On a file system that ignores case, this run may have written the same file under
            # another name.
            aliases = (n for n in self.written if n.casefold() == name.casefold())
            if is_ours and not any(path.samefile(self._root / alias) for alias in aliases):
                self._back_up_if_edited(name)
                path.unlink()

    def _back_up_if_edited(self, name: str) -> None:
        """Copy a file to `edited/`, and add a remark, unless it is as the last run left it."""
        path = self._root / name
        if not path.exists() or _hash(data := path.read_bytes()) == self._before.get(name):
            return
        (self._root / "edited").mkdir(0o700, exist_ok=True)
        copies = (self._root / f"edited/{path.stem}.{n}{path.suffix}" for n in count(1))
        copy = next(each for each in copies if not each.exists())
        write_atomically(copy, data)
        self.remarks.append(f"{name} had been edited. That version is kept as {copy}")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
