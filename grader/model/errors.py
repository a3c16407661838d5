"""Errors that are never the learner's fault."""


class GraderError(Exception):
    """A fault of the pack, the host or the caller.

    The message is safe to show to a learner. `detail` may hold hidden data, so it is only for the
    operator, who runs the judge.
    """

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail

    def in_full(self) -> str:
        """Return the message and its detail, for the operator."""
        return f"{self}\n{self.detail}".rstrip()


class PackError(GraderError):
    """A file of the pack is missing, is malformed or fails when it runs."""

    def __init__(self, file: str, cause: str, detail: str = "") -> None:
        super().__init__(f"{file}: {cause}", detail)


class UnknownProblem(GraderError):
    """The pack has no problem or track of that name."""


class SandboxUnavailable(GraderError):
    """Confinement was required, and this host cannot give it."""


class RunnerLost(GraderError):
    """The means of running code has failed, through no fault of the submission.

    For example, the fork server has stopped, or a child died before it had run anything.
    """


class ChildKilled(GraderError):
    """Something outside the judge has killed a child."""


class Unavailable(GraderError):
    """A service cannot take or grade a submission for now. Its caller may read the message."""
