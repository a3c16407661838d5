"""DIR/record: what it takes to resume a run, to repeat it, and to tell what has changed since."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from grader.frontends.files.archive import BadSource
from grader.model.files import write_atomically

T = TypeVar("T")

_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Basis:
    """All that a mark depends on, but for the seed."""

    files: str
    problem: str
    time_limit: float | None
    versions: str
    locate: bool


@dataclass(frozen=True, slots=True)
class Mark:
    """One student's result on one problem."""

    basis: Basis
    verdict: str
    points: float | None  # None: not graded
    mistakes: dict[str, str] = field(default_factory=dict)  # each one's explanation, by id
    trouble: str = ""  # why nothing could be graded

    @classmethod
    def of(cls, basis: dict[str, Any], **fields: Any) -> Self:
        return cls(Basis(**basis), **fields)


@dataclass
class Result:
    marks: dict[str, Mark] = field(default_factory=dict)  # by slug
    feedback: dict[str, str] = field(default_factory=dict)  # by slug, as HTML


@dataclass
class Row:
    """What the grader made of a student's row of grades.csv, before any edit."""

    student: str
    id: str
    late: str
    total: str  # of the cells as they were written, edited ones too
    marks: dict[str, Mark]


@dataclass
class RunSettings:
    seed: int
    time_limit: float | None = None
    locate: bool = False
    # These are of the last run that was finished.
    command: str = ""
    rows: dict[str, Row] = field(default_factory=dict)  # by the student's key
    written: dict[str, str] = field(default_factory=dict)  # a hash of each file, by its path in DIR


class Record:
    def __init__(self, output: Path) -> None:
        self._folder = output / "record"
        self._run = self._folder / "run.json"

    def run(self) -> RunSettings | None:
        """Raises `BadSource`: to start afresh would lose the seed."""
        try:
            return _read(self._run, _run_of) if self._run.exists() else None
        except ValueError:
            cause = "is damaged, or is of another version. Restore it, or use a new --output"
            raise BadSource(f"{self._run} {cause}.") from None

    def save_run(self, run: RunSettings) -> None:
        self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._folder.mkdir(0o700, exist_ok=True)
        self._folder.chmod(0o700)  # a copy of DIR may have lost that
        write_atomically(self._run, json.dumps({"format": _FORMAT, **asdict(run)}).encode())

    def result(self, key: str) -> Result:
        try:
            return _read(self._path(key), lambda marks, feedback: Result(_marks(marks), feedback))
        except (FileNotFoundError, ValueError):  # it is graded again
            return Result()

    def save_result(self, key: str, result: Result) -> None:
        write_atomically(self._path(key), json.dumps(asdict(result)).encode())

    def _path(self, key: str) -> Path:
        return self._folder / "students" / f"{key}.json"


def _read(path: Path, build: Callable[..., T]) -> T:
    try:
        return build(**json.loads(path.read_bytes()))
    except (TypeError, KeyError, AttributeError) as error:
        raise ValueError(error) from None


def _run_of(format: int, rows: dict[str, Any], **fields: Any) -> RunSettings:
    if format != _FORMAT:
        raise ValueError(format)
    read = {key: Row(**row | {"marks": _marks(row["marks"])}) for key, row in rows.items()}
    return RunSettings(rows=read, **fields)


def _marks(written: dict[str, Any]) -> dict[str, Mark]:
    return {slug: Mark.of(**fields) for slug, fields in written.items()}
