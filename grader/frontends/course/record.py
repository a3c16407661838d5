"""Keep what it takes to resume a run, to repeat it, and to tell what has changed since.

The record is the folder `record/` within the output folder. It holds `run.json`, and a file
`students/KEY.json` for each student. The fields of the classes here are those files' keys. A field
that is missing from a file has its default, which is how records of earlier releases are read.
"""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from filelock import FileLock, Timeout

from grader.frontends.course.names import Platform
from grader.frontends.files.archive import BadSource
from grader.model.files import write_atomically

T = TypeVar("T")

GRADES = "grades.csv"
_FORMAT = 1  # the version of run.json. A record of any other version is refused


@dataclass(frozen=True, slots=True)
class Basis:
    """Everything that a mark depends on, except the seed, which never changes within a record."""

    files: str  # a hash of the student's files, or "" if they could not be read
    problem: str  # a hash of the problem's files
    time_limit: float | None  # CPU seconds, if --time-limit was given
    versions: str  # of tensorgrade, torch and NumPy
    locate: bool  # whether the faulty line was looked for
    ignore: str = ""  # the patterns of --ignore, one on each line


@dataclass(frozen=True, slots=True)
class Mark:
    """One student's result on one problem."""

    basis: Basis
    verdict: str
    points: float | None  # None: not graded, because of a judge error or of rival answers
    mistakes: dict[str, str] = field(default_factory=dict)  # each one's explanation, by id
    trouble: str = ""  # the report's message, for the verdicts JE and CE
    # If several files answer the problem and earn different points: the points of each, by name.
    rivals: dict[str, float] = field(default_factory=dict)
    # The name and a hash of the only file that answers it, or of the best of those rivals.
    file: str = ""
    file_hash: str = ""

    @classmethod
    def of(cls, basis: dict[str, Any], **fields: Any) -> Self:
        """Return a mark from the fields of its JSON object."""
        return cls(Basis(**basis), **fields)


@dataclass
class StudentResult:
    """One student's marks and feedback, which are saved as soon as they are graded."""

    marks: dict[str, Mark] = field(default_factory=dict)  # by slug
    feedback: dict[str, str] = field(default_factory=dict)  # by slug, as HTML


@dataclass
class RecordedRow:
    """The grader's version of a student's row of grades.csv, for detecting edits and changes."""

    student: str
    id: str
    late: str  # "yes", "no", or "" if unknown
    total: str  # the sum of the problems' cells as they were written, edited ones included
    marks: dict[str, Mark]  # by slug


@dataclass
class StudentEdits:
    """All that the teacher has entered in one student's row. It is kept while they are absent."""

    student: str
    id: str
    cells: dict[str, str] = field(default_factory=dict)  # by the column's normalised title


@dataclass
class RunSettings:
    """The contents of run.json: the settings that later runs reuse, and what the last one wrote."""

    seed: int
    time_limit: float | None = None
    locate: bool = False
    platform: Platform | None = None  # if the teacher gave one
    ignore: list[str] = field(default_factory=list)
    manual: dict[str, float] = field(default_factory=dict)  # each manual mark's maximum, by name
    # The remaining fields describe the last run that finished.
    command: str = ""  # the command line that repeats it
    rows: dict[str, RecordedRow] = field(default_factory=dict)  # by the student's key
    written: dict[str, str] = field(default_factory=dict)  # a hash of each output file, by its path
    edits: dict[str, StudentEdits] = field(default_factory=dict)  # by the student's key
    teachers_columns: list[str] = field(default_factory=list)  # the titles of manual and added ones


class Record:
    """Reads and writes the record of one output folder."""

    def __init__(self, output: Path) -> None:
        self._folder = output / "record"
        self._run = self._folder / "run.json"
        self._grades = (output / GRADES).resolve()  # If it is a link, the link is kept.
        self._next_run = self._folder / "run.next.json"
        self._next_grades = self._grades.with_name(f".{self._grades.name}.next")

    def load_run(self) -> RunSettings | None:
        """Return the saved settings, or None if there has been no run.

        Raises `BadSource` if they are damaged, because starting afresh would lose the seed.
        """
        # If `finish_run` was stopped between its two renames, grades.csv is already the new one.
        is_half_done = self._next_run.exists() and not self._next_grades.exists()
        path = self._next_run if is_half_done else self._run
        try:
            return _read(path, _parse_run) if path.exists() else None
        except ValueError:
            cause = "is damaged, or is of another version. Restore it, or use a new --output"
            raise BadSource(f"{path} {cause}.") from None

    @contextmanager
    def started(self, run: RunSettings, loaded: RunSettings | None) -> Iterator[None]:
        """Save the settings, and keep other runs out until the block ends. Raises `BadSource`.

        loaded: what `load_run` gave, which another run may have changed since.
        """
        # Only the owner may read these folders, since the seed is secret.
        self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._folder.mkdir(0o700, exist_ok=True)
        self._folder.chmod(0o700)  # Copying the output folder may have lost this mode.
        in_use = BadSource("Another run is using this --output. Wait for it to end.")
        try:
            lock = FileLock(self._folder / "lock").acquire(blocking=False)
        except Timeout:
            raise in_use from None
        with lock:
            if self.load_run() != loaded:
                raise in_use
            write_atomically(self._run, _run_json(run))
            self._next_run.unlink(missing_ok=True)
            self._next_grades.unlink(missing_ok=True)
            yield

    def finish_run(self, run: RunSettings, grades: bytes) -> None:
        """Replace grades.csv and the record of what it holds, so that a failure leaves a pair.

        If the two disagreed, the grader's own changes would be mistaken for the teacher's. So both
        are written in full first, and then renamed, which a full disk does not prevent.
        """
        write_atomically(self._next_grades, grades)
        write_atomically(self._next_run, _run_json(run))
        if self._grades.exists():
            shutil.copymode(self._grades, self._next_grades)
        self._next_grades.replace(self._grades)
        self._next_run.replace(self._run)

    def load_result(self, key: str) -> StudentResult:
        """Return a student's saved result, or an empty one if it is missing or damaged."""
        try:
            return _read(
                self._path(key),
                lambda marks, feedback: StudentResult(_parse_marks(marks), feedback),
            )
        except (FileNotFoundError, ValueError):  # The student will be graded again.
            return StudentResult()

    def save_result(self, key: str, result: StudentResult) -> None:
        """Save the result of the student with this key."""
        write_atomically(self._path(key), json.dumps(asdict(result)).encode())

    def _path(self, key: str) -> Path:
        return self._folder / "students" / f"{key}.json"


def _read(path: Path, build: Callable[..., T]) -> T:
    """Return `build(**fields)` for a file's JSON object. Raises ValueError if it is damaged."""
    try:
        return build(**json.loads(path.read_bytes()))
    except (TypeError, KeyError, AttributeError) as error:
        raise ValueError(error) from None


def _run_json(run: RunSettings) -> bytes:
    return json.dumps({"format": _FORMAT, **asdict(run)}).encode()


def _parse_run(format: int, rows: dict[str, Any], **fields: Any) -> RunSettings:
    if format != _FORMAT:
        raise ValueError(format)
    read = {
        key: RecordedRow(**row | {"marks": _parse_marks(row["marks"])}) for key, row in rows.items()
    }
    edits = {key: StudentEdits(**each) for key, each in fields.pop("edits", {}).items()}
    return RunSettings(rows=read, edits=edits, **fields)


def _parse_marks(written: dict[str, Any]) -> dict[str, Mark]:
    return {slug: Mark.of(**fields) for slug, fields in written.items()}
