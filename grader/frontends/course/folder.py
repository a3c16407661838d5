"""Write the files of DIR. One that is not as the last run left it is first copied to `edited/`."""

import hashlib
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from grader.model.files import write_atomically


class Folder:
    """before: the last run's `written`."""

    def __init__(self, root: Path, before: Mapping[str, str]) -> None:
        self.written: dict[str, str] = {}  # a hash of each file, by its path
        self.remarks: list[str] = []
        self._root = root
        self._before = before

    def write(self, name: str, text: str) -> None:
        """A teacher's version stays where it is for as long as ours has not changed."""
        path, data = self._root / name, text.encode(errors="backslashreplace")
        self.written[name] = _hash(data)
        if path.exists() and (path.read_bytes() == data or self._before.get(name) == _hash(data)):
            return
        self._keep_if_edited(name)
        path.parent.mkdir(0o700, exist_ok=True)
        write_atomically(path, data)

    def replace(self, name: str, text: str) -> None:
        """For a file that is made from the teacher's version."""
        path, data = self._root / name, text.encode(errors="backslashreplace")
        self.written[name] = _hash(data)
        if not path.exists() or path.read_bytes() != data:
            self._keep_if_edited(name)
            write_atomically(path, data)

    def remove_the_rest(self) -> None:
        """What the last run wrote and this one has not would be sent or imported by mistake."""
        for name in self._before.keys() - self.written.keys():
            path = self._root / name
            is_ours = path.resolve().is_relative_to(self._root.resolve()) and path.is_file()
            # Where case is ignored, it may be a file that has just been written.
            twins = (n for n in self.written if n.casefold() == name.casefold())
            if is_ours and not any(path.samefile(self._root / twin) for twin in twins):
                self._keep_if_edited(name)
                path.unlink()

    def _keep_if_edited(self, name: str) -> None:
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
