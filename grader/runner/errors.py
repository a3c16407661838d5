"""The ways in which the code that a child runs can interrupt the judge's conversation with it."""

from grader.model.report import Verdict
from grader.model.submission import SCRATCH_BYTES


class Stopped(Exception):
    """The child cannot go on, and the code that it was given is to blame."""

    def __init__(self, verdict: Verdict, message: str) -> None:
        super().__init__(message)
        self.verdict = verdict


class OutOfSpace(Stopped):
    """The code has written more files than it may."""

    def __init__(self) -> None:
        limit = SCRATCH_BYTES >> 20
        cause = f"The code wrote more than {limit} MiB of files. Each counts as 4 KiB at the least."
        super().__init__(Verdict.RTE, cause)


class NeedsAdjustment(Stopped):
    """The code failed in a way that the named adjustment would prevent: see `grader.loader`."""

    def __init__(self, name: object) -> None:
        super().__init__(Verdict.RTE, "The code cannot run on this host as it is written.")
        self.name = name


class NeedsPreload(Exception):
    """The code has reached a part of torch that is slow to import: see `child.preloading`."""
