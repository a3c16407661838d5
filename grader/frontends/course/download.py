"""Find the students in a download. A student's files are read only when they are needed.

An entry is a file or a folder at the top level of the download. A student may have several.
"""

import errno
import hashlib
import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from grader.formats.escaping import one_line
from grader.frontends.batch.ignored_files import is_hidden_work
from grader.frontends.course import names
from grader.frontends.files import archive, listing, submissions
from grader.frontends.files.archive import Allowance, BadSource
from grader.frontends.files.submissions import Files
from grader.model.files import safe_stem
from grader.model.submission import DATA_BYTES, is_code, is_ignored

# The most files that a class's zip may list, not counting those inside students' own zips. It
# bounds the memory that the zip's index takes.
MOST_LISTED = 500_000
# The most bytes of one student's files to hash. Of the rest, only names and sizes are hashed, so a
# smaller value is quicker but may miss a change to a data file.
_MOST_HASHED = 8 * DATA_BYTES


class _Entry(NamedTuple):
    """A file or a folder at the top level of the download.

    files: returns its files, by their paths within it. If the entry is itself a file, that path is
        "". Raises OSError.
    """

    is_folder: bool
    files: Callable[[], Files]


@dataclass(frozen=True, eq=False)
class Student:
    """One person, or one group, whose work is in the download."""

    name: str
    id: str  # the platform's, or "" if the download gives none
    late: bool | None  # None: the download does not say
    key: str  # unique, the same from run to run, and safe as a file name
    entries: list[tuple[str, _Entry]]  # each with its path within the student's work

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name

    def files(self) -> Files:
        """Return the files of all the student's entries, by path. Raises OSError."""
        return {
            posixpath.join(place, path).strip("/"): file
            for place, entry in self.entries
            for path, file in entry.files().items()
        }


@contextmanager
def students_in(source: Path, leaving_out: Collection[Path] = ()) -> Iterator[list[Student]]:
    """Open a download and give its students, sorted by name. Raises `BadSource`.

    Their files can be read until the block ends.

    leaving_out: paths in a folder that are not anyone's work, such as the command's own output.
    """
    if source.is_dir():
        yield _students(_in_folder(source.resolve(), {path.resolve() for path in leaving_out}))
    elif source.is_file() and source.suffix.lower() == ".zip":
        with archive.opened(source.open("rb", buffering=0), Allowance(MOST_LISTED, 0)) as zipped:
            yield _students(_in_zip(zipped))
    else:
        raise BadSource("SOURCE must be a folder or a .zip file.")


def fingerprint(files: Files) -> str:
    """Return a hash of a student's files, by which a later run can tell whether they have changed.

    Raises OSError if a file cannot be read. So damage to the download is found before grading,
    where it would cost the student points.
    """
    digest = hashlib.sha256()
    bytes_left = _MOST_HASHED
    # Code comes first, so that large data files cannot keep it from being hashed.
    for path in sorted(files, key=lambda path: (not is_code(path), path)):
        file = files[path]
        digest.update(f"{path!a} {file.size}\n".encode())
        if file.size <= min(bytes_left, DATA_BYTES):
            digest.update(file.read(file.size + 1))
            bytes_left -= file.size
    return digest.hexdigest()


def _students(entries: Mapping[str, _Entry]) -> list[Student]:
    """Group the entries, which are given by name, into students."""
    if not entries:
        raise BadSource("SOURCE holds no one's work.")
    is_folder = {entry: each.is_folder for entry, each in entries.items()}
    people = defaultdict(list)  # each person's entries and their labels, by (name, id)
    for entry, label in names.labels(is_folder).items():
        name = unicodedata.normalize("NFC", one_line(label.student))
        people[name, label.id].append((entry, label))
    stems = {person: safe_stem("_".join(filter(None, person))) for person in people}
    uses = Counter(stem.casefold() for stem in stems.values())
    students = []
    for person, own in people.items():
        key = stems[person]
        if uses[key.casefold()] > 1:  # Two people would otherwise share a file name.
            key += f"~{hashlib.sha256(ascii(person).encode()).hexdigest()[:8]}"
        late = max((label.late for _, label in own), key=bool)  # True if any entry is late
        placed = [(place, entries[entry]) for entry, place in names.assign_paths(own)]
        students.append(Student(*person, late, key, placed))
    return sorted(students, key=lambda each: (names.normalised_name(each.name), each.id, each.key))


def _in_folder(folder: Path, leaving_out: Collection[Path]) -> dict[str, _Entry]:
    """Return a folder's entries, by name.

    If all that it holds is one folder with a platform's download in it, return that one's entries.
    """
    paths = [
        p for p in folder.iterdir() if p not in leaving_out and _may_be_work(p.name, p.is_dir())
    ]
    if len(paths) == 1 and paths[0].is_dir() and not paths[0].is_symlink():
        only = paths[0]
        inner = (path.name for path in only.iterdir())
        if not names.is_from_a_platform(only.name) and any(map(names.is_from_a_platform, inner)):
            return _in_folder(only, leaving_out)
    return {path.name: _Entry(path.is_dir(), partial(_files_at, path)) for path in paths}


def _files_at(path: Path) -> Files:
    """Return the files of an entry on disk, as `_Entry.files` does."""
    if path.is_symlink() or not (path.is_dir() or path.is_file()):
        raise OSError(errno.EINVAL, f"{path.name} is a link, or is not an ordinary file")
    if path.is_dir():
        return submissions.files_of(listing.in_folder(path))
    return {"": listing.file_at(path, path.name)}


def _in_zip(zipped: ZipFile, prefix: str = "") -> dict[str, _Entry]:
    """Return a zip's entries, by name.

    prefix: the folder within the zip to take as its top level, with a final slash.
    """
    members: defaultdict[str, list[listing.Entry]] = defaultdict(list)
    folders: set[str] = set()
    for entry in listing.in_zip(zipped):
        path = entry.path.removeprefix("./").lstrip("/")
        top, slash, rest = path.removeprefix(prefix).partition("/")
        if top and path.startswith(prefix) and _may_be_work(top, bool(slash)):
            members[top].append(entry._replace(path=rest))
            if slash:
                folders.add(top)
    if not prefix and len(members) == len(folders) == 1 and not names.is_from_a_platform(*folders):
        return _in_zip(zipped, f"{min(folders)}/")  # The class's folder was zipped whole.
    return {
        top: _Entry(top in folders, partial(submissions.files_of, own))
        for top, own in members.items()
    }


def _may_be_work(entry: str, is_folder: bool) -> bool:
    """Say whether an entry may be a student's work, even if its name starts with a dot."""
    return not is_ignored(entry) or is_hidden_work(entry, is_folder)
