"""Reads and saves drafts: the learner's `<slug>.py` files.

Several tabs and another editor may all change one file. So each update says which texts it expects
to replace, and is refused if the file holds any other. `static/draft.js` is the browser's side.
"""

import codecs
import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from grader.frontends.practice.receipts import Receipt, Receipts, digest
from grader.model.files import write_atomically
from grader.model.submission import CODE_BYTES
from grader.pack.problem import Problem

_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Draft:
    """The contents of a draft's file, at the time when it was read."""

    text: str  # with "\n" for every line ending; the problem's starter if there is no file
    exists: bool = True
    locked: str | None = None  # why the page must not write the file, or None if it may
    data: bytes = b""  # the raw contents, cut off one byte past the size limit


@dataclass(frozen=True)
class DraftUpdate:
    """A request to replace a draft's whole text.

    Any tab may send it, even one that it was not typed in. Updates may be repeated, and may arrive
    out of order.
    """

    text: str
    seen: list[str]  # the texts of the file that the tab has seen, and so may overwrite
    writer: str  # the id of the tab that it was typed in
    serial: int = 0  # higher for each later edit of that tab


class Changed(Exception):
    """An update was refused: the file holds text that its tab has not seen, or is locked."""


class NotSaved(Exception):
    """The text could not be written. The message says why, and is shown to the learner."""


class Drafts:
    """The drafts in one folder. It is safe to use from several threads.

    receipts: the file in which to remember which updates have been saved.
    """

    def __init__(self, folder: Path, receipts: Path | None = None) -> None:
        self._folder = folder
        self._writing = threading.Lock()
        self._receipts = Receipts(receipts)

    def path(self, problem: Problem) -> Path:
        return self._folder / f"{problem.slug}.py"

    def read(self, problem: Problem) -> Draft:
        """Return the problem's draft. A file that cannot be read or edited gives a locked one."""
        path = self.path(problem)
        try:
            if path.exists() and not path.is_file():
                return Draft("", locked=f"{path.name} is not an ordinary file.")
            with path.open("rb") as file:
                data = file.read(CODE_BYTES + 1)
        except FileNotFoundError:
            return Draft(problem.starter.text(), exists=False)
        except OSError as error:
            return Draft("", locked=f"{path.name} cannot be read: {error.strerror}.")
        text = _LINE_END.sub("\n", data.decode("utf-8-sig", errors="replace"))
        reason = _why_locked(path, data)
        return Draft(text, locked=reason and f"{path.name} {reason}", data=data)

    def edited_at(self, problem: Problem) -> float | None:
        """Return when the draft was last changed, as a Unix time, or None if there is none."""
        try:
            return self.path(problem).stat().st_mtime
        except OSError:
            return None

    def save(self, problem: Problem, edit: DraftUpdate) -> None:
        """Write the update's text to the draft. A repeated or outdated update does nothing.

        Raises `Changed` if the file is locked or holds text that the update's tab has not seen,
        and `NotSaved` if the text cannot be written.
        """
        key, receipt = f"{problem.slug}/{edit.writer}", Receipt(edit.serial, digest(edit.text))
        with self._writing:
            latest = self._receipts.get(key)
            if latest and (receipt == latest or edit.serial < latest.serial):
                return
            draft = self.read(problem)
            if edit.text != draft.text:
                # A tab may overwrite its own last save, even before it has heard that this worked.
                is_seen = draft.text in edit.seen or (
                    latest and digest(draft.text) == latest.digest
                )
                if draft.locked or (draft.exists and not is_seen):
                    raise Changed
                _write(self.path(problem), edit.text, like=draft.data)
            self._receipts.add(key, receipt)


def _write(path: Path, text: str, like: bytes) -> None:
    """Write the text atomically, encoded like the old contents, `like`. Raises `NotSaved`."""
    try:
        data = _encoded_like(like, text)
    except UnicodeEncodeError:
        raise NotSaved("The code holds half of a character, which no file can.") from None
    if len(data) > CODE_BYTES:
        raise NotSaved(f"The code is over the size limit of {CODE_BYTES >> 20} MiB.")
    if b"\0" in data:
        raise NotSaved("The code holds a NUL character, which no Python file can.")
    try:
        write_atomically(path, data)
    except OSError as error:
        raise NotSaved(f"{path.name} cannot be written: {error.strerror}.") from None


def _why_locked(path: Path, data: bytes) -> str | None:
    """Return why the page must not edit this file, as words to follow its name, or else None."""
    if len(data) > CODE_BYTES:
        return f"is over the size limit of {CODE_BYTES >> 20} MiB."
    # UTF-16 with no byte order mark can pass for UTF-8, so it is recognised by its NUL bytes.
    if b"\0" in data or data.decode(errors="replace").encode() != data:
        return "is not UTF-8 text. To edit it here, save it as UTF-8 in your own editor."
    return None if os.access(path, os.W_OK) else "is read-only."


def _encoded_like(old: bytes, text: str) -> bytes:
    """Encode the text as UTF-8, with the old file's byte order mark and commonest line ending."""
    endings = _LINE_END.findall(old.decode())
    ending = max(dict.fromkeys(endings), key=endings.count, default=os.linesep)
    byte_order_mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return byte_order_mark + text.replace("\n", ending).encode()
