"""The settings that an export passes to its autograder.

They go in a file because they include the seed, and any user can read a command line.
"""

from dataclasses import dataclass

FILE = "settings.json"
# The container's memory that is kept for the judge, the fork servers and Gradescope's harness, with
# some to spare. Too little lets a submission get the whole container killed, and too much gives
# MLE to submissions that would have fitted.
_RESERVED_MIB = 448


@dataclass(frozen=True)
class Settings:
    """The contents of `settings.json`."""

    problems: list[str]  # slugs
    seed: int
    memory_limit: int  # in MiB, for a submission
    time_limit: float | None  # CPU seconds, in place of each problem's own limit
    timeout: float  # Gradescope's, in seconds
    withhold: str | None = None  # Gradescope's visibility for the hidden groups


def submission_memory_limit(container_mb: int) -> int:
    """Return the memory that a submission may use in a container of this size, in MiB.

    A submission that uses too much must reach this limit, and get MLE, before it reaches the
    container's limit, which would end the whole run.
    """
    return container_mb - _RESERVED_MIB
