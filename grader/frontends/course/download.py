"""Find the students in a download. Each one's files are gathered only when their turn comes."""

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

MOST_LISTED = 500_000  # in a class's zip, without the files in students' own zips
_MOST_HASHED = 8 * DATA_BYTES  # of one student's files. Past that, only their sizes count


class _Entry(NamedTuple):
    is_folder: bool
    files: Callable[[], Files]  # by path within it, which is "" for a file. Raises OSError


@dataclass(frozen=True, eq=False)
class Student:
    name: str
    id: str
    late: bool | None
    key: str  # the same from run to run, and fit to name a file
    entries: list[tuple[str, _Entry]]

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name

    def files(self) -> Files:
        """Raises OSError."""
        return {
            posixpath.join(place, path).strip("/"): file
            for place, entry in self.entries
            for path, file in entry.files().items()
        }


@contextmanager
def students_in(source: Path, leaving_out: Collection[Path] = ()) -> Iterator[list[Student]]:
    """Raises `BadSource`."""
    if source.is_dir():
        yield _students(_in_folder(source.resolve(), {path.resolve() for path in leaving_out}))
    elif source.is_file() and source.suffix.lower() == ".zip":
        with archive.opened(source.open("rb", buffering=0), Allowance(MOST_LISTED, 0)) as zipped:
            yield _students(_in_zip(zipped))
    else:
        raise BadSource("SOURCE must be a folder or a .zip file.")


def fingerprint(files: Files) -> str:
    """Raises OSError, so a fault of the download is found before it can cost a student."""
    digest, room = hashlib.sha256(), _MOST_HASHED
    for path in sorted(files, key=lambda path: (not is_code(path), path)):
        file = files[path]
        digest.update(f"{path!a} {file.size}\n".encode())
        if file.size <= min(room, DATA_BYTES):
            digest.update(file.read(file.size + 1))
            room -= file.size
    return digest.hexdigest()


def _students(entries: Mapping[str, _Entry]) -> list[Student]:
    if not entries:
        raise BadSource("SOURCE holds no one's work.")
    people = defaultdict(list)
    for entry, label in names.labels({n: each.is_folder for n, each in entries.items()}).items():
        name = unicodedata.normalize("NFC", one_line(label.student))
        people[name, label.id].append((entry, label))
    stems = {person: safe_stem("_".join(filter(None, person))) for person in people}
    uses = Counter(stem.casefold() for stem in stems.values())
    students = []
    for person, own in people.items():
        key = stems[person]
        if uses[key.casefold()] > 1:
            key += f"~{hashlib.sha256(ascii(person).encode()).hexdigest()[:8]}"
        late = max((label.late for _, label in own), key=bool)
        placed = [(place, entries[entry]) for entry, place in names.places(own)]
        students.append(Student(*person, late, key, placed))
    return sorted(students, key=lambda each: (names.letters(each.name), each.id, each.key))


def _in_folder(folder: Path, leaving_out: Collection[Path]) -> dict[str, _Entry]:
    paths = [p for p in folder.iterdir() if p not in leaving_out and _counts(p.name, p.is_dir())]
    if len(paths) == 1 and paths[0].is_dir() and not paths[0].is_symlink():
        inner = (path.name for path in paths[0].iterdir())
        if not names.is_from_a_platform(paths[0].name) and any(
            map(names.is_from_a_platform, inner)
        ):
            return _in_folder(paths[0], leaving_out)
    return {path.name: _Entry(path.is_dir(), partial(_files_at, path)) for path in paths}


def _files_at(path: Path) -> Files:
    if path.is_symlink() or not (path.is_dir() or path.is_file()):
        raise OSError(errno.EINVAL, f"{path.name} is a link, or is not an ordinary file")
    if path.is_dir():
        return submissions.files_of(listing.in_folder(path))
    return {"": listing.file_at(path, path.name)}


def _in_zip(zipped: ZipFile, around: str = "") -> dict[str, _Entry]:
    members: defaultdict[str, list[listing.Entry]] = defaultdict(list)
    folders: set[str] = set()
    for entry in listing.in_zip(zipped):
        path = entry.path.removeprefix("./").lstrip("/")
        top, slash, rest = path.removeprefix(around).partition("/")
        if top and path.startswith(around) and _counts(top, bool(slash)):
            members[top].append(entry._replace(path=rest))
            folders.update([top] if slash else [])
    if not around and len(members) == len(folders) == 1 and not names.is_from_a_platform(*folders):
        return _in_zip(zipped, f"{min(folders)}/")  # the class's folder was zipped whole
    return {
        top: _Entry(top in folders, partial(submissions.files_of, own))
        for top, own in members.items()
    }


def _counts(entry: str, is_folder: bool) -> bool:
    """Someone whose name starts with a dot gets a row too."""
    return not is_ignored(entry) or is_hidden_work(entry, is_folder)
