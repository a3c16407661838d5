"""Decide what a download is, and find the students in it.

Names alone cannot tell a folder of students from a folder of one student's work. The evidence for
that is where the answers lie: a student answers a problem once or twice, and a class many times.
"""

import hashlib
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from grader.formats.escaping import one_line
from grader.frontends.course import entries, names
from grader.frontends.course.entries import Entry
from grader.frontends.course.names import Platform
from grader.frontends.files import submissions
from grader.frontends.files.archive import BadSource
from grader.frontends.files.submissions import Files
from grader.model.files import safe_stem
from grader.model.submission import DATA_BYTES, NOTEBOOK_BYTES, is_code

# The most bytes of one student's files to hash. Of the rest, only names and sizes are hashed, so a
# smaller value is quicker but may miss a change to a data file.
_MOST_HASHED = 8 * DATA_BYTES
# This many files that define the same function look like several people's work. One person may well
# have three: a notebook, its export as a script, and an earlier draft.
_FILES_OF_SEVERAL = 4
_UPLOADS_OF_SEVERAL = 3  # the same for Canvas's uploads, where it must hold for most students
_MOST_NAMED = 3  # entries to name in a message
_KINDS = {
    "canvas": "a Canvas download",
    "moodle": "a Moodle download",
    "folders": "a folder with one entry for each student",
}


@dataclass(frozen=True, eq=False)
class Student:
    """One person, or one group, whose work is in the download."""

    name: str
    id: str  # the platform's, or "" if the download gives none
    late: bool | None  # None: the download does not say
    key: str  # unique, the same from run to run, and safe as a file name
    entries: list[tuple[str, Entry]]  # each with its path within the student's work

    def __str__(self) -> str:
        return names.with_id(self.name, self.id)

    def files(self) -> Files:
        """Return the files of all the student's entries, by path. Raises OSError."""
        return _files_of(self.entries)


@dataclass(frozen=True)
class Download:
    """What a download has turned out to be."""

    platform: Platform
    students: list[Student]  # sorted by name
    folder: str  # the folder within the download that holds their entries, or ""
    passed_over: list[str]  # the files that lie outside that folder

    def description(self) -> str:
        """Return the sentences that tell the teacher how the download was read."""
        what = f"{self.folder} in SOURCE" if self.folder else "SOURCE"
        count = f"{len(self.students):,} student{'' if len(self.students) == 1 else 's'}"
        text = f"Read {what} as {_KINDS[self.platform]}: {count}."
        if self.passed_over:
            text += f" Not anyone's work: {_listed(self.passed_over)}."
        return one_line(text)


@dataclass(frozen=True)
class AnswerSearch:
    """Finds the files that define an assignment's functions, by their text alone.

    That is quick, and exact enough to tell one student from several. It decides no grade.

    ignore: the patterns of --ignore.
    """

    functions: Collection[str]
    ignore: Sequence[str] = ()

    def repeated(self, placed: Iterable[tuple[str, Entry]]) -> list[list[str]]:
        """Return, for each function that several files of these entries define, their paths."""
        wanted = "|".join(map(re.escape, self.functions))
        definition = re.compile(rf"(?:def|class) +({wanted}) *[(:]".encode())
        paths = defaultdict(list)
        # Grading will report any file that cannot be read.
        with suppress(OSError), submissions.unpacked(_files_of(placed), self.ignore) as (files, _):
            for path in filter(is_code, files):
                for function in set(definition.findall(files[path].read(NOTEBOOK_BYTES))):
                    paths[function].append(path)
        return [sorted(each) for each in paths.values() if len(each) > 1]


@contextmanager
def opened(
    source: Path,
    search: AnswerSearch,
    platform: Platform | None = None,
    leaving_out: Collection[Path] = (),
) -> Iterator[Download]:
    """Open a download, whose files can be read until the block ends. Raises `BadSource`.

    platform: what the teacher says that it is. With None, mixed evidence causes a refusal.
    leaving_out: paths in a folder that are not anyone's work, such as the command's own output.
    """
    with entries.opened(source, leaving_out) as top:
        children = top.children()
        folder, found, passed_over = _wrapped_class(children, search) or ("", children, [])
        if not found:
            raise BadSource("SOURCE holds no one's work.")
        is_folder = {name: entry.is_folder for name, entry in found.items()}
        decided = platform or names.platform_of(is_folder)
        students = _students(found, names.labels(is_folder, decided))
        if platform is None and decided == "folders":
            _refuse_folders_of_several(students, search)
        elif platform is None and decided == "canvas":
            _refuse_shared_ids(students, search)
        yield Download(decided, students, folder, passed_over)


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


def _wrapped_class(
    top: Mapping[str, Entry], search: AnswerSearch
) -> tuple[str, dict[str, Entry], list[str]] | None:
    """Look for a class inside a lone folder, or inside a lone folder of that, and so on.

    Return the class's folder, its entries, and the files that lie outside it. Return None if there
    is no lone folder, or if it holds just one student's work.
    """
    folder, passed_over = "", []
    while name := _lone_folder(top):
        passed_over += [folder + other for other in top if other != name]
        folder, top = f"{folder}{name}/", top[name].children()
    if not folder:
        return None
    is_folder = {name: entry.is_folder for name, entry in top.items()}
    is_class = names.are_from_a_platform(is_folder) or any(
        len({path.partition("/")[0] for path in paths}) > 1
        for paths in search.repeated(top.items())
    )
    return (folder, dict(top), passed_over) if is_class else None


def _lone_folder(found: Mapping[str, Entry]) -> str | None:
    """Return the name of the only folder, if it may be a wrapping and nothing beside it is work."""
    work = [name for name, entry in found.items() if entry.is_folder or submissions.may_run(name)]
    is_lone = len(work) == 1 and found[work[0]].is_folder
    is_folder = {name: entry.is_folder for name, entry in found.items()}
    return work[0] if is_lone and not names.are_from_a_platform(is_folder) else None


def _refuse_folders_of_several(students: Sequence[Student], search: AnswerSearch) -> None:
    """Raise `BadSource` if a student's entry looks like a class or a section."""
    for student in students:
        for paths in search.repeated(student.entries):
            common = posixpath.commonpath(paths)
            below = [path.removeprefix(common).lstrip("/") for path in paths]
            folders = {path.partition("/")[0] for path in below if "/" in path}
            if len(folders) > 1 or len(paths) >= _FILES_OF_SEVERAL:
                raise BadSource(
                    f"{student} seems to hold several people's work, as in {_listed(paths)}. Give "
                    "the folder that has one entry for each student or, if this is that folder, "
                    "add --platform folders."
                )


def _refuse_shared_ids(students: Sequence[Student], search: AnswerSearch) -> None:
    """Raise `BadSource` if what looks like Canvas's id may be, say, the number of the course."""
    ids = Counter(student.id for student in students if student.id)
    if shared := [student for student in students if ids[student.id] > 1]:
        raise BadSource(
            f"The names look like Canvas's, but then {shared[0]} and {shared[1]} share ids. "
            "Say what SOURCE is, with --platform canvas or --platform folders."
        )
    crowded = [
        student
        for student in students
        if len(student.entries) >= _UPLOADS_OF_SEVERAL
        and any(len(paths) >= _UPLOADS_OF_SEVERAL for paths in search.repeated(student.entries))
    ]
    if 2 * len(crowded) > len(students):
        raise BadSource(
            f"The names look like Canvas's, but then {crowded[0]} seems to hold several people's "
            "work. Say what SOURCE is, with --platform canvas or --platform folders."
        )


def _students(found: Mapping[str, Entry], labels: Mapping[str, names.Label]) -> list[Student]:
    """Group the entries into students. Both arguments are keyed by the entry's name."""
    people = defaultdict(list)  # each person's entries and their labels, by (name, id)
    for entry, label in labels.items():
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
        placed = [(place, found[entry]) for entry, place in names.assign_paths(own)]
        students.append(Student(*person, late, key, placed))
    return sorted(students, key=lambda each: (names.normalised_name(each.name), each.id, each.key))


def _files_of(placed: Iterable[tuple[str, Entry]]) -> Files:
    return {
        posixpath.join(place, path).strip("/"): file
        for place, entry in placed
        for path, file in entry.files().items()
    }


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(paths[:_MOST_NAMED]) + more
