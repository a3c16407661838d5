"""Records which problems the learner has solved.

The *record* is a JSON list of slugs, in the folder that holds their solutions. The practice page
and the command line share it.
"""

import json
import re
import threading
from itertools import count
from pathlib import Path

from grader.model.files import write_atomically

RECORD = ".tensorgrade-solved.json"


class Progress:
    """The solved problems of one folder. It is safe to use from several threads."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / RECORD
        self._unrecorded: set[str] = set()  # solved, but not yet written to the record
        self._writing = threading.Lock()

    def has_record(self) -> bool:
        """Say whether the folder has a record."""
        return self._path.exists()

    def solved(self) -> set[str]:
        """Return the slugs of the solved problems, including any that could not be recorded."""
        try:
            recorded, _ = _parse_record(self._read())
        except OSError:
            return set(self._unrecorded)
        return recorded | self._unrecorded

    def add(self, slug: str) -> str | None:
        """Mark a problem as solved.

        Return a remark for the learner if the record was damaged or cannot be written, or else
        None. A slug that could not be written is tried again on the next call.
        """
        with self._writing:
            self._unrecorded = self._unrecorded | {slug}
            try:
                remark = self._update_record()
            except OSError as error:
                cause = f"{RECORD} cannot be updated: {error.strerror}."
                return f"{cause} That this problem is solved will not be remembered."
            self._unrecorded = set()
            return remark

    def _update_record(self) -> str | None:
        """Write the unrecorded slugs. If the record is damaged, keep a copy and return a remark."""
        recorded, is_intact = _parse_record(self._read())
        if is_intact and self._unrecorded <= recorded:
            return None
        remark = None
        if not is_intact:
            names = (self._path.with_name(f"{RECORD}.damaged-{n}") for n in count(1))
            copy = next(name for name in names if not name.exists())
            write_atomically(copy, self._read())
            remark = f"{RECORD} was damaged, and has been repaired. The old one is {copy.name}."
        slugs = sorted(recorded | self._unrecorded)
        write_atomically(self._path, f"{json.dumps(slugs)}\n".encode())
        return remark

    def _read(self) -> bytes:
        try:
            return self._path.read_bytes()
        except FileNotFoundError:
            return b"[]"


def _parse_record(data: bytes) -> tuple[set[str], bool]:
    """Return the slugs in a record, and whether it is intact.

    From a damaged record, every quoted word is recovered as a slug.
    """
    try:
        slugs = json.loads(data)
    except (ValueError, RecursionError):
        slugs = None
    if isinstance(slugs, list) and all(isinstance(slug, str) for slug in slugs):
        return set(slugs), True
    return set(re.findall(r'"([\w.-]+)"', data.decode(errors="replace"))), False
