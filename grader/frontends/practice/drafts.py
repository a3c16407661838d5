"""The learner's `<slug>.py` files, which the page shares with any other editor."""

import codecs
import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from grader.model.files import write_atomically
from grader.model.submission import CODE_BYTES
from grader.pack.problem import Problem

_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Draft:
    text: str  # with plain newlines; the starter, where there is no file
    exists: bool = True
    locked: str | None = None  # why the page must not write the file
    data: bytes = b""


@dataclass(frozen=True)
class DraftUpdate:
    """A whole text for the file. Any tab may deliver it, any number of times, in any order."""

    text: str
    seen: list[str]  # what it may replace
    writer: str  # the tab that it was typed in
    serial: int = 0  # higher for each later edit of that tab


class Changed(Exception):
    """The file holds something that the page has not shown."""


class NotSaved(Exception):
    """The message is the learner's."""


class Drafts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writing = threading.Lock()
        self._latest: dict[tuple[str, str], DraftUpdate] = {}  # that each writer has saved

    def path(self, problem: Problem) -> Path:
        return self._folder / f"{problem.slug}.py"

    def read(self, problem: Problem) -> Draft:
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
        obstacle = _obstacle(path, data)
        return Draft(text, locked=obstacle and f"{path.name} {obstacle}", data=data)

    def edited_at(self, problem: Problem) -> float | None:
        try:
            return self.path(problem).stat().st_mtime
        except OSError:
            return None

    def save(self, problem: Problem, edit: DraftUpdate) -> None:
        """Write the text, unless the file holds something that its writer has not seen."""
        with self._writing:
            latest = self._latest.get((problem.slug, edit.writer))
            if latest and (edit == latest or edit.serial < latest.serial):
                return
            draft = self.read(problem)
            if edit.text != draft.text:
                is_seen = draft.text in edit.seen or (latest and draft.text == latest.text)
                if draft.locked or (draft.exists and not is_seen):
                    raise Changed
                _write(self.path(problem), edit.text, like=draft.data)
            self._latest[problem.slug, edit.writer] = edit


def _write(path: Path, text: str, like: bytes) -> None:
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


def _obstacle(path: Path, data: bytes) -> str | None:
    if len(data) > CODE_BYTES:
        return f"is over the size limit of {CODE_BYTES >> 20} MiB."
    # UTF-16 without a mark decodes as UTF-8, but is full of NULs.
    if b"\0" in data or data.decode(errors="replace").encode() != data:
        return "is not UTF-8 text. To edit it here, save it as UTF-8 in your own editor."
    return None if os.access(path, os.W_OK) else "is read-only."


def _encoded_like(old: bytes, text: str) -> bytes:
    """The text with the old file's byte order mark, and its most common line ending."""
    endings = _LINE_END.findall(old.decode())
    ending = max(dict.fromkeys(endings), key=endings.count, default=os.linesep)
    return codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + text.replace("\n", ending).encode()
