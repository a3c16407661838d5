"""The items that a batch is made of, and the limits on its size."""

from dataclasses import dataclass

# These limits bound the time and memory that a hostile input can use. Lower ones would refuse
# more real work. docs/integration.md lists them for users.

# A class's zip that is over either limit is refused. The zips inside it count towards both.
MOST_FILES = 50_000
MOST_BYTES = 2 << 30  # of code, notebooks and zips, once unpacked

# A student's zip that is over either limit is skipped, and the rest of the batch is graded.
MOST_FILES_PER_STUDENT = 2_000
MOST_BYTES_PER_STUDENT = 128 << 20  # packed or unpacked

DEEPEST_ZIP = 2  # levels of zips to open: a student's zip, and a zip in that
LONGEST_LINE = 64 << 20  # bytes in a line of JSON Lines: enough for the largest notebook, escaped


@dataclass(frozen=True, slots=True)
class SingleFile:
    """A file to grade.

    id: its path within the batch, or the "id" of its line in a JSON Lines file.
    source: its contents.
    problem: the slug that its line names, which overrides the command's options.
    """

    id: str | int
    source: str | bytes
    filename: str | None = None
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class SkippedFile:
    """A file that is not graded, and a sentence that says why. It still gets a row."""

    id: str | int
    reason: str


BatchItem = SingleFile | SkippedFile
