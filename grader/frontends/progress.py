"""Which problems the learner has solved: one small file beside the drafts."""

import json
import re
import threading
from itertools import count
from pathlib import Path

from grader.model.files import write_atomically

RECORD = ".tensorgrade-solved.json"


class Progress:
    def __init__(self, folder: Path) -> None:
        self._path = folder / RECORD
        self._unrecorded: set[str] = set()
        self._writing = threading.Lock()

    def is_begun(self) -> bool:
        return self._path.exists()

    def solved(self) -> set[str]:
        try:
            return _slugs(self._read())[0] | self._unrecorded
        except OSError:
            return set(self._unrecorded)

    def add(self, slug: str) -> str | None:
        """What the learner must be told, if the record gave trouble."""
        with self._writing:
            self._unrecorded = self._unrecorded | {slug}
            try:
                remark = self._record()
            except OSError as error:
                cause = f"{RECORD} cannot be updated: {error.strerror}."
                return f"{cause} That this problem is solved will not be remembered."
            self._unrecorded = set()
            return remark

    def _record(self) -> str | None:
        recorded, is_sound = _slugs(self._read())
        if is_sound and self._unrecorded <= recorded:
            return None
        remark = None
        if not is_sound:
            names = (self._path.with_name(f"{RECORD}.damaged-{n}") for n in count(1))
            copy = next(name for name in names if not name.exists())
            write_atomically(copy, self._read())
            remark = f"{RECORD} was damaged, and has been mended. The old one is {copy.name}."
        slugs = sorted(recorded | self._unrecorded)
        write_atomically(self._path, f"{json.dumps(slugs)}\n".encode())
        return remark

    def _read(self) -> bytes:
        try:
            return self._path.read_bytes()
        except FileNotFoundError:
            return b"[]"


def _slugs(data: bytes) -> tuple[set[str], bool]:
    """What a record holds, and whether it is sound. A damaged one gives what is still quoted."""
    try:
        slugs = json.loads(data)
    except (ValueError, RecursionError):
        slugs = None
    if isinstance(slugs, list) and all(isinstance(slug, str) for slug in slugs):
        return set(slugs), True
    return set(re.findall(r'"([\w.-]+)"', data.decode(errors="replace"))), False
