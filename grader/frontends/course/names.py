"""Work out whose work each entry of a download is, from the entry's name.

An entry is a file or a folder at the top level of the download. It may have been named by Canvas,
by Moodle or by the teacher.
"""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.model.submission import is_code

# Canvas writes leeann_LATE_1234_56789_layers-1.py, where 1234 is the user and 56789 the upload.
_CANVAS = re.compile(
    r"(?:(?P<name>[^ .]*?)_)??(?:(?P<late>LATE|late)_)?(?P<id>\d+|(?<![^_])anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>\d{1,20})_(?P<file>.+)|(?:text|link)\.html)"
)
# Moodle writes Ann Lee_1234_assignsubmission_file_, as a folder or in front of a file's name.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# The "-1" that Canvas puts before the extension when a file of the same name is uploaded again.
_SECOND_UPLOAD = re.compile(r"-\d{1,2}(?=\.\w+$)")


@dataclass(frozen=True, slots=True)
class Label:
    """What an entry's name says about it."""

    student: str
    id: str = ""
    path: str = ""  # of the entry within the student's work
    late: bool | None = None  # None: the download does not say
    upload: int = 0  # Canvas's number for the upload, greater for a later one. 0 elsewhere


def labels(entries: Mapping[str, bool]) -> dict[str, Label]:
    """Return the label of each entry, by the entry's name.

    Names are read as Canvas's only if at least half of them have its form, since a few may have it
    by chance.

    entries: says of each name whether it is a folder's.
    """
    canvas_count = sum(1 for entry in entries if _canvas(entry))
    is_canvas = 2 * canvas_count >= len(entries)
    return {
        entry: _moodle(entry) or (is_canvas and _canvas(entry)) or _plain(entry, is_folder)
        for entry, is_folder in entries.items()
    }


def is_from_a_platform(entry: str) -> bool:
    """Say whether an entry's name has Canvas's or Moodle's form."""
    return bool(_moodle(entry) or _canvas(entry))


def assign_paths(own: Sequence[tuple[str, Label]]) -> list[tuple[str, str]]:
    """Return (entry, path) pairs that place one student's entries within their submission.

    If Canvas has both `layers.py` and a later `layers-1.py`, the later one becomes `layers.py`, and
    the earlier one `layers (upload N).py`. A renamed data file is listed under both of its names.

    own: the name and the label of each of the student's entries.
    """
    namesakes = defaultdict(list)  # by path without Canvas's "-1", the earliest upload first
    for entry, label in sorted(own, key=lambda each: each[1].upload):
        plain = _SECOND_UPLOAD.sub("", label.path) if label.upload else label.path
        namesakes[plain].append((entry, label))
    found = []
    for plain, uploads in namesakes.items():
        *earlier, (entry, last) = uploads
        if earlier and (not last.upload or all(label.path != plain for _, label in earlier)):
            plain = last.path  # Names such as part-1.py and part-2.py are the student's own.
        found.append((entry, plain))
        if plain != last.path and not is_code(plain) and not plain.lower().endswith(".zip"):
            found.append((entry, last.path))  # Code may open a data file by either name.
        for entry, label in earlier:  # These are kept, as they may answer other problems.
            stem, suffix = posixpath.splitext(label.path)
            is_taken = label.upload and label.path == plain
            path = f"{stem} (upload {label.upload}){suffix}" if is_taken else label.path
            found.append((entry, path))
    return found


def normalised_name(name: str) -> str:
    """Return a name without accents, spaces, punctuation or capitals, for comparing with others."""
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
    """Label an entry that the teacher named after its student, such as `alee/` or `alee.zip`."""
    if is_folder:
        return Label(entry)
    return Label(posixpath.splitext(entry)[0].removesuffix(".tar"), path=entry.lstrip("."))
