"""Share one run's time among its problems and files, so that no file can use up another's.

Each problem's files are first searched for its answer. Then each one's likeliest file is graded,
then each one's second, and so on. A grade may take a share of the time that is left, by its
problem's limit, and what it does not use passes to the rest.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from grader.grading.select_file import MOST_TRIED, best_of
from grader.grading.suite import Suite
from grader.judge import Judge
from grader.model.errors import GraderError
from grader.model.report import Report, Verdict
from grader.model.submission import Submission
from grader.pack.problem import Problem
from grader.runner.cancellation import Cancelled, cancelled_when

T = TypeVar("T")

GRADING_SHARE = 0.9  # of the timeout
_SEARCH_SHARE = 0.1  # of that
_START_SECONDS = 20
_WORTH_ANOTHER_TRY = 1.5  # times as long as a file had when it was stopped
_OUT_OF_TIME = "The autograder's time ran out before this file had finished."


class _Turn(NamedTuple):
    problem: Problem
    rank: int
    had: float = 0  # seconds, if it has been stopped once


def minutes_needed(problems: Sequence[Problem], time_limit: float | None, passes: int = 1) -> int:
    """The timeout with which each problem's likeliest file is sure of its whole time limit."""
    shares = sum(_weight(p, rank, time_limit) for p in problems for rank in range(MOST_TRIED))
    return math.ceil((_START_SECONDS + passes * shares) / GRADING_SHARE / 60)


def _weight(problem: Problem, rank: int, time_limit: float | None) -> float:
    """For the likeliest file, the seconds that its limit and our own work take on half a CPU."""
    return (2 * (time_limit or problem.limits.cpu_seconds) + 10) * 0.5**rank


class Schedule:
    """Each deadline is by `time.monotonic`."""

    def __init__(
        self,
        judge: Judge,
        submission: Submission,
        problems: Sequence[Problem],
        time_limit: float | None,
    ) -> None:
        self._judge = judge
        self._submission = submission
        self._time_limit = time_limit
        self._paths: dict[Problem, Sequence[str]] = dict.fromkeys(problems, ())

    def search(self, deadline: float) -> None:
        """Where this finds nothing in its time, the grade searches again within its own."""
        until = time.monotonic() + _SEARCH_SHARE * (deadline - time.monotonic())
        for done, problem in enumerate(self._paths):
            seconds = (until - time.monotonic()) / (len(self._paths) - done)
            with suppress(GraderError):  # the grade meets it again, and reports it
                find = partial(self._judge.answers, self._submission, problem.slug)
                self._paths[problem] = _within(seconds, find) or ()

    def standings(self, deadline: float, *, shown_only: bool = False) -> Iterator[list[Report]]:
        """At the start, and after each grade. A file stands at TLE until it has a verdict."""
        tried = {p: [_unfinished(p, each) for each in self._rivals(p)] for p in self._paths}
        turns = [_Turn(p, rank) for p, reports in tried.items() for rank in range(len(reports))]
        turns.sort(key=lambda turn: (turn.rank, self._weight(turn)))
        yield [self._best(*each) for each in tried.items()]
        while turns and time.monotonic() < deadline:
            share = self._weight(turns[0]) / sum(map(self._weight, turns))
            problem, rank, had = turns.pop(0)
            if had and share * (deadline - time.monotonic()) < _WORTH_ANOTHER_TRY * had:
                continue
            grade = self._grading(problem, self._rivals(problem)[rank], shown_only)
            seconds = share * (deadline - time.monotonic())
            if report := _within(seconds, grade):
                tried[problem][rank] = report
                if report.verdict is Verdict.AC:
                    turns = [turn for turn in turns if turn.problem is not problem]
                yield [self._best(*each) for each in tried.items()]
            elif not had:
                turns.append(_Turn(problem, rank, seconds))

    def _rivals(self, problem: Problem) -> list[Submission]:
        paths = self._paths[problem][:MOST_TRIED]
        return list(map(self._submission.answered_by, paths)) or [self._submission]

    def _best(self, problem: Problem, reports: Sequence[Report]) -> Report:
        names = [self._submission.files[path].name for path in self._paths[problem]]
        return best_of(reports, names)

    def _weight(self, turn: _Turn) -> float:
        # A second try gets what the first tries leave, and takes next to nothing from them.
        return _weight(turn.problem, turn.rank, self._time_limit) * (1e-6 if turn.had else 1)

    def _grading(
        self, problem: Problem, work: Submission, shown_only: bool
    ) -> Callable[[], Report]:
        """Drawing the cases is not the file's time."""
        with suppress(GraderError):  # the grade meets it again, and reports it
            suite = self._judge.suite(problem.slug)
            if shown_only:
                return partial(_on_shown_cases, self._judge, suite, work)
        return partial(self._judge.grade, work, problem.slug)


def _on_shown_cases(judge: Judge, whole: Suite, submission: Submission) -> Report:
    """Out of the shown groups' points. No hidden case runs, so none can colour the report."""
    shown = Suite(whole.loaded, (each for each in whole.cases if not each.hidden), is_all=True)
    points = whole.problem.points * shown.weight / (whole.weight or 1)
    return replace(judge.grade_on(shown, submission), points=points)


def _within(seconds: float, work: Callable[[], T]) -> T | None:
    """None if it had to be stopped."""
    is_late = threading.Event()
    alarm = threading.Timer(seconds, is_late.set)
    alarm.start()
    try:
        with cancelled_when(is_late):
            return work()
    except Cancelled:
        return None
    finally:
        alarm.cancel()


def _unfinished(problem: Problem, submission: Submission) -> Report:
    return Report(
        verdict=Verdict.TLE,
        message=_OUT_OF_TIME,
        file=submission.answer and submission.files[submission.answer].name,
        problem=problem.slug,
        title=problem.title,
        points=problem.points,
    )
