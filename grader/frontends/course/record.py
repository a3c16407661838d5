"""Keep what it takes to resume a run, to repeat it, and to tell what has changed since.

The record is the folder `record/` within the output folder. It holds `run.json`, and a file
`students/KEY.json` for each student. The fields of the classes here are those files' keys.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from grader.frontends.files.archive import BadSource
from grader.model.files import write_atomically

T = TypeVar("T")

_FORMAT = 1  # the version of run.json. A record of any other version is refused


@dataclass(frozen=True, slots=True)
class Basis:
    """Everything that a mark depends on, except the seed, which never changes within a record."""

    files: str  # a hash of the student's files, or "" if they could not be read
    problem: str  # a hash of the problem's files
    time_limit: float | None  # CPU seconds, if --time-limit was given
    versions: str  # of tensorgrade, torch and NumPy
    locate: bool  # whether the faulty line was looked for


@dataclass(frozen=True, slots=True)
class Mark:
    """One student's result on one problem."""

    basis: Basis
    verdict: str
    points: float | None  # None: not graded, because of a judge error
    mistakes: dict[str, str] = field(default_factory=dict)  # each one's explanation, by id
    trouble: str = ""  # the report's message, for the verdicts JE and CE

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
class RunSettings:
    """The contents of run.json: the settings that later runs reuse, and what the last one wrote."""

    seed: int
    time_limit: float | None = None
    locate: bool = False
    # The remaining fields describe the last run that finished.
    command: str = ""  # the command line that repeats it
    rows: dict[str, RecordedRow] = field(default_factory=dict)  # by the student's key
    written: dict[str, str] = field(default_factory=dict)  # a hash of each output file, by its path


class Record:
    """Reads and writes the record of one output folder."""

    def __init__(self, output: Path) -> None:
        self._folder = output / "record"
        self._run = self._folder / "run.json"

    def load_run(self) -> RunSettings | None:
        """Return the saved settings, or None if there has been no run.

        Raises `BadSource` if they are damaged, because starting afresh would lose the seed.
        """
        try:
            return _read(self._run, _parse_run) if self._run.exists() else None
        except ValueError:
            cause = "is damaged, or is of another version. Restore it, or use a new --output"
            raise BadSource(f"{self._run} {cause}.") from None

    def save_run(self, run: RunSettings) -> None:
        """Save the settings, in a folder that only its owner can read, since the seed is secret."""
        self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._folder.mkdir(0o700, exist_ok=True)
        self._folder.chmod(0o700)  # Copying the output folder may have lost this mode.
        write_atomically(self._run, json.dumps({"format": _FORMAT, **asdict(run)}).encode())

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


def _parse_run(format: int, rows: dict[str, Any], **fields: Any) -> RunSettings:
    if format != _FORMAT:
        raise ValueError(format)
    read = {
        key: RecordedRow(**row | {"marks": _parse_marks(row["marks"])}) for key, row in rows.items()
    }
    return RunSettings(rows=read, **fields)


def _parse_marks(written: dict[str, Any]) -> dict[str, Mark]:
    return {slug: Mark.of(**fields) for slug, fields in written.items()}
