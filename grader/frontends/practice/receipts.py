"""Remembers which edits have been saved, so that none is written twice.

A tab that closes just after it sends an edit never hears that it was saved. The edit then stays in
the browser, which sends it again on the next visit, perhaps after the server has restarted.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.model.files import write_atomically

_MOST_KEPT = 500  # With fewer, an edit could be saved again. With more, each save writes more.


class Receipt(NamedTuple):
    """The last edit that was saved from one tab: its number, and the `digest` of its text."""

    serial: int
    digest: str


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


class Receipts:
    """The receipts of the latest tabs, by any key. They are kept in `file`, if there is one."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._receipts: dict[str, Receipt] = {}
        with suppress(OSError, ValueError, TypeError):  # A lost file only loses this safeguard.
            stored = json.loads(file.read_bytes()) if file else []
            self._receipts = {key: Receipt(int(serial), text) for key, (serial, text) in stored}

    def get(self, key: str) -> Receipt | None:
        return self._receipts.get(key)

    def add(self, key: str, receipt: Receipt) -> None:
        self._receipts.pop(key, None)
        latest = [*self._receipts.items(), (key, receipt)][-_MOST_KEPT:]
        self._receipts = dict(latest)
        if self._file:
            with suppress(OSError):
                write_atomically(self._file, json.dumps(latest).encode())
