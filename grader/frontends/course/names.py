"""Whose an entry of a download is, by the name that Canvas, Moodle or a teacher gave it."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.model.submission import is_code

# leeann_LATE_1234_56789_layers-1.py, where 1234 is the user and 56789 the upload.
_CANVAS = re.compile(
    r"(?:(?P<name>[^ .]*?)_)??(?:(?P<late>LATE|late)_)?(?P<id>\d+|(?<![^_])anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>\d{1,20})_(?P<file>.+)|(?:text|link)\.html)"
)
# Ann Lee_1234_assignsubmission_file_, which is a folder, or has a file's name after it.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_SECOND_UPLOAD = re.compile(r"-\d{1,2}(?=\.\w+$)")


@dataclass(frozen=True, slots=True)
class Label:
    student: str
    id: str = ""
    path: str = ""  # of the entry within the student's work
    late: bool | None = None  # None: the download does not say
    upload: int = 0  # Canvas's number, which is greater for a later one


def labels(entries: Mapping[str, bool]) -> dict[str, Label]:
    """entries: whether each is a folder. A few names that look like Canvas's may be chance."""
    is_canvas = 2 * sum(map(bool, map(_canvas, entries))) >= len(entries)
    return {
        entry: _moodle(entry) or (is_canvas and _canvas(entry)) or _plain(entry, is_folder)
        for entry, is_folder in entries.items()
    }


def is_from_a_platform(entry: str) -> bool:
    return bool(_moodle(entry) or _canvas(entry))


def places(own: Sequence[tuple[str, Label]]) -> list[tuple[str, str]]:
    """Each of one student's entries with a path for it, without the -1 that Canvas has added."""
    namesakes = defaultdict(list)
    for entry, label in sorted(own, key=lambda each: each[1].upload):
        plain = _SECOND_UPLOAD.sub("", label.path) if label.upload else label.path
        namesakes[plain].append((entry, label))
    found = []
    for plain, (*earlier, (entry, last)) in namesakes.items():
        if earlier and (not last.upload or all(label.path != plain for _, label in earlier)):
            plain = last.path  # part-1.py and part-2.py are the student's own names
        found.append((entry, plain))
        if plain != last.path and not is_code(plain) and not plain.lower().endswith(".zip"):
            found.append((entry, last.path))  # code may open it by either name
        for entry, label in earlier:  # it may answer another problem, so it stays
            stem, suffix = posixpath.splitext(label.path)
            is_taken = label.upload and label.path == plain
            found.append(
                (entry, f"{stem} (upload {label.upload}){suffix}" if is_taken else label.path)
            )
    return found


def letters(name: str) -> str:
    """Equal for one name however it is accented, spaced or capitalised."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _canvas(entry: str) -> Label | None:
    if not (found := _CANVAS.fullmatch(entry)):
        return None
    label = Label(found["name"] or found["id"], found["id"], late=bool(found["late"]))
    return replace(label, path=found["file"] or entry, upload=int(found["upload"] or 0))


def _moodle(entry: str) -> Label | None:
    found = _MOODLE.fullmatch(entry)
    return Label(found["name"], found["id"] or "", found["file"]) if found else None


def _plain(entry: str, is_folder: bool) -> Label:
    if is_folder:
        return Label(entry)
    return Label(posixpath.splitext(entry)[0].removesuffix(".tar"), path=entry.lstrip("."))
