"""Work out whose work each entry of a download is, from the entry's name.

An entry is a file or a folder at the top level of the download. It may have been named by Canvas,
by Moodle or by the teacher. Where a function takes `entries`, that says of each name whether it is
a folder's.
"""

import posixpath
import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from grader.frontends.files.archive import BadSource
from grader.model.submission import is_code

Platform = Literal["canvas", "moodle", "folders"]

# Canvas writes leeann_LATE_1234_56789_layers-1.py, where 1234 is the user and 56789 the upload.
# These match the part from the user's id onwards, and the part before it.
_CANVAS_END = re.compile(
    r"(?<![^_])(?=(?P<id>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)$)"
)
_CANVAS_START = re.compile(r"(?:(?P<name>[^ .]*?)_)??(?:(?P<late>LATE|late)_)?")
# Moodle writes Ann Lee_1234_assignsubmission_file_, as a folder or in front of a file's name.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# What Canvas puts before the extension when a file of the same name is uploaded again: -1 to -7,
# and from then on a UUID.
_SECOND_UPLOAD = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
# Canvas numbers its uploads in order. So in one download, an upload's number is within this factor
# of the typical one.
_UPLOAD_FACTOR = 2


@dataclass(frozen=True, slots=True)
class Label:
    """What an entry's name says about it."""

    student: str
    id: str = ""
    path: str = ""  # of the entry within the student's work
    late: bool | None = None  # None: the download does not say
    upload: int = 0  # Canvas's number for the upload, greater for a later one. 0 elsewhere


def platform_of(entries: Mapping[str, bool]) -> Platform:
    """Decide who named the entries. Raises `BadSource` if the evidence is mixed.

    A student names the end of an entry, and may give it the other platform's form. So a platform
    must explain all the names that the other does, and more. It must also explain at least half
    of the entries. The rest are taken to be work that the teacher has added.
    """
    canvas, moodle = _canvas_readings(entries), set(filter(_moodle, entries))
    if not canvas and not moodle:
        return "folders"
    if moodle > canvas.keys() and 2 * len(moodle) >= len(entries):
        return "moodle"
    # Bare numbers, as in 2024_101_ann.py, are too common in other names to be evidence.
    has_names = any(
        each.student != each.id or not each.id.isdigit() for each, *_ in canvas.values()
    )
    if canvas.keys() > moodle and 2 * len(canvas) >= len(entries) and has_names:
        return "canvas"
    counts = {"Canvas": list(canvas), "Moodle": sorted(moodle)}
    evidence = " and ".join(
        f"{len(found):,} could have been named by {platform}, such as {found[0]!r},"
        for platform, found in counts.items()
        if found
    )
    raise BadSource(
        f"Of the {len(entries):,} entries in SOURCE, {evidence} but that is not certain. Say what "
        "SOURCE is, with --platform canvas, moodle or folders."
    )


def are_from_a_platform(entries: Mapping[str, bool]) -> bool:
    """Say whether at least half of the entries have names of Canvas's or Moodle's form."""
    fitting = {*_canvas_readings(entries), *filter(_moodle, entries)}
    return bool(fitting) and 2 * len(fitting) >= len(entries)


def labels(entries: Mapping[str, bool], platform: Platform) -> dict[str, Label]:
    """Return each entry's label, by its name. Raises `BadSource` if the platform named none."""
    found: dict[str, Label] = {}
    if platform == "canvas":
        found = _likeliest(_canvas_readings(entries))
    elif platform == "moodle":
        found = {entry: label for entry in entries if (label := _moodle(entry))}
    if not found and platform != "folders":
        cause = f"No entry of SOURCE has a name of the form that {platform.title()} gives"
        raise BadSource(f"{cause}. Give another --platform.")
    return {name: found.get(name) or _plain(name, is_folder) for name, is_folder in entries.items()}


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


def with_id(name: str, id: str) -> str:
    """Return a student's name for a message, with their id if they have one."""
    return f"{name} ({id})" if id else name


def _canvas_readings(entries: Mapping[str, bool]) -> dict[str, list[Label]]:
    """Return every way to read each name as Canvas's, from left to right, for those that have any.

    A name has several if there are numbers at the end of a group's name, as in
    team_2_1234_56789_a.py, or in the name of the student's own file.
    """
    readings = defaultdict(list)
    for entry, is_folder in entries.items():
        for end in () if is_folder else _CANVAS_END.finditer(entry):
            if start := _CANVAS_START.fullmatch(entry, endpos=end.start()):
                student, path = start["name"] or end["id"], end["file"] or entry
                label = Label(
                    student, end["id"], path, bool(start["late"]), int(end["upload"] or 0)
                )
                readings[entry].append(label)
    return dict(readings)


def _likeliest(readings: Mapping[str, Sequence[Label]]) -> dict[str, Label]:
    """Choose for each entry the first reading whose upload's number is like those of the others.

    A student's own file name can only add later readings, which the true one comes before.
    """
    sure = [each[0] for each in readings.values() if len(each) == 1]
    if not sure:
        firsts = [each[0] for each in readings.values()]
        # One name with several ids is a series of groups, such as team_1 and team_2.
        are_groups = len({each.student for each in firsts}) == 1 < len({each.id for each in firsts})
        sure = [each[1] for each in readings.values()] if are_groups else firsts
    typical = statistics.median([each.upload for each in sure if each.upload] or [0])

    def is_likely(label: Label) -> bool:
        return (
            not label.upload or typical / _UPLOAD_FACTOR <= label.upload <= typical * _UPLOAD_FACTOR
        )

    return {entry: next(filter(is_likely, each), each[0]) for entry, each in readings.items()}


def _moodle(entry: str) -> Label | None:
    found = _MOODLE.fullmatch(entry)
    return Label(found["name"], found["id"] or "", found["file"]) if found else None


def _plain(entry: str, is_folder: bool) -> Label:
    """Label an entry that the teacher named after its student, such as `alee/` or `alee.zip`."""
    if is_folder:
        return Label(entry)
    return Label(posixpath.splitext(entry)[0].removesuffix(".tar"), path=entry.lstrip("."))
