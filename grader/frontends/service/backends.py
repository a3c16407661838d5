"""Where the service's submissions are graded: here, or by `grade worker` on other machines."""

from typing import Protocol

from grader.frontends import asking
from grader.frontends.asking import GradeRequest
from grader.frontends.service.scheduler import MakeWay
from grader.judge import Judge
from grader.model.errors import SandboxUnavailable, Unavailable
from grader.runner import sleeping


class Backend(Protocol):
    """Grades submissions. `worker/client.py` has the other implementation.

    most_aside: the limit for a `Scheduler`.
    """

    most_aside: int

    def grade(self, request: GradeRequest, seed: int, make_way: MakeWay) -> str:
        """Return the report as JSON. Raises `Unavailable` if nothing can be graded for now."""


class LocalBackend:
    """Grades with a judge in this process."""

    def __init__(self, judge: Judge, jobs: int) -> None:
        self.most_aside = sleeping.SLEEPERS_PER_JOB * jobs
        self._judge = judge

    def grade(self, request: GradeRequest, seed: int, make_way: MakeWay) -> str:
        try:
            with sleeping.watched(lambda is_asleep: make_way("asleep" if is_asleep else "here")):
                return asking.grade_to_json(self._judge.with_seed(seed), request)
        except SandboxUnavailable as error:
            raise Unavailable("The sandbox is not available.", error.in_full()) from None
