"""What a source holds, and the limits on it."""

from dataclasses import dataclass

MOST_FILES = 50_000  # in a class's zip, those in the students' own zips included
MOST_BYTES = 2 << 30  # of code, notebooks and zips, unpacked
MOST_FILES_OF_ONE = 2_000  # in one student's zip
MOST_BYTES_OF_ONE = 128 << 20
DEEPEST = 2  # a student's zip, and a zip in that
LONGEST_LINE = 64 << 20  # of JSONL: room for the largest notebook, escaped


@dataclass(frozen=True, slots=True)
class SingleFile:
    id: str | int
    source: str | bytes
    filename: str | None = None
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class SkippedFile:
    """A file that gets no verdict, and why."""

    id: str | int
    reason: str


BatchItem = SingleFile | SkippedFile
