"""Share an autograder's time among problems and files, so that no file can use up another's.

A candidate is a file of the submission that may hold a problem's answer. Its rank is 0 if it is the
likeliest, 1 if it is the next, and so on. A turn is one attempt to grade one candidate.

First the submission is searched for each problem's candidates. Then every problem's likeliest
candidate is graded, then every problem's second, and so on. Each turn may take a share of the
remaining time, in proportion to its weight, and what it does not use passes to later turns. A
candidate that runs out of time gets a second turn at the end, if that would be much longer.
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

# The fraction of Gradescope's timeout that grading may use. The rest is a margin for starting and
# ending, since a run that reaches the timeout scores 0.
GRADING_SHARE = 0.9
# The fraction of the grading time that the search for candidates may use. With more, a slow search
# leaves less for grading. With less, more searches are cut short and must be repeated.
_SEARCH_SHARE = 0.1
# The time that `minutes_needed` allows for starting the judge.
_START_SECONDS = 20
# Seconds on the clock for each second of CPU time, on Gradescope's default of half a CPU.
_SLOWDOWN = 2
# Seconds on the clock to allow for the judge's own work on one grade.
_OVERHEAD_SECONDS = 10
# A candidate's weight, relative to that of the one ranked just before it. A larger value takes time
# from the likeliest candidates, and a smaller one leaves the others too little to finish.
_RANK_DISCOUNT = 0.5
# Scales the weight of a second turn. It is tiny, so that second turns share what the first turns
# leave, and take almost nothing from them.
_RETRY_DISCOUNT = 1e-6
# A second turn is taken only if it would be at least this many times as long as the first. With a
# smaller value, time goes to retries that will probably be stopped again.
_RETRY_TIME_RATIO = 1.5
_OUT_OF_TIME = "The autograder's time ran out before this file had finished."


class _Turn(NamedTuple):
    """One attempt to grade the candidate of this rank for this problem."""

    problem: Problem
    rank: int
    stopped_after: float = 0  # seconds that the first turn had, or 0 if this is the first


def minutes_needed(problems: Sequence[Problem], time_limit: float | None, passes: int = 1) -> int:
    """Return the timeout, in minutes, that gives each likeliest candidate its whole time limit.

    time_limit: CPU seconds, in place of each problem's own limit.
    passes: how many times the submission is graded, which is twice if results are withheld.
    """
    shares = sum(_weight(p, rank, time_limit) for p in problems for rank in range(MOST_TRIED))
    return math.ceil((_START_SECONDS + passes * shares) / GRADING_SHARE / 60)


def _weight(problem: Problem, rank: int, time_limit: float | None) -> float:
    """Return a candidate's weight, which decides its share of the time.

    For the likeliest candidate, it is the seconds that the longest grade takes on half a CPU.
    """
    cpu_seconds = time_limit or problem.limits.cpu_seconds
    return (_SLOWDOWN * cpu_seconds + _OVERHEAD_SECONDS) * _RANK_DISCOUNT**rank


class Schedule:
    """Grades one submission on several problems before a deadline.

    Call `search`, and then `standings`. Deadlines are values of `time.monotonic()`.

    time_limit: CPU seconds, in place of each problem's own limit.
    """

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
        # The paths of each problem's candidates, the likeliest first.
        self._paths: dict[Problem, Sequence[str]] = dict.fromkeys(problems, ())

    def search(self, deadline: float) -> None:
        """Find each problem's candidates, using a small part of the time until the deadline.

        If none is found in time, the judge searches again as part of that problem's turn.
        """
        until = time.monotonic() + _SEARCH_SHARE * (deadline - time.monotonic())
        for done, problem in enumerate(self._paths):
            seconds = (until - time.monotonic()) / (len(self._paths) - done)
            with suppress(GraderError):  # Grading will meet the same error, and report it.
                find = partial(self._judge.answers, self._submission, problem.slug)
                self._paths[problem] = _within(seconds, find) or ()

    def standings(self, deadline: float, *, shown_only: bool = False) -> Iterator[list[Report]]:
        """Grade the candidates, and yield a list of each problem's best report so far.

        It yields once at the start, and again after each grade. A candidate counts as TLE until it
        has a verdict.

        shown_only: run the shown cases alone.
        """
        tried = {p: [_unfinished(p, each) for each in self._candidates(p)] for p in self._paths}
        turns = [_Turn(p, rank) for p, reports in tried.items() for rank in range(len(reports))]
        turns.sort(key=lambda turn: (turn.rank, self._weight(turn)))
        yield [self._best(*each) for each in tried.items()]
        while turns and time.monotonic() < deadline:
            share = self._weight(turns[0]) / sum(map(self._weight, turns))
            problem, rank, stopped_after = turns.pop(0)
            least_seconds = _RETRY_TIME_RATIO * stopped_after
            if stopped_after and share * (deadline - time.monotonic()) < least_seconds:
                continue
            grade = self._prepare_grade(problem, self._candidates(problem)[rank], shown_only)
            seconds = share * (deadline - time.monotonic())
            if report := _within(seconds, grade):
                tried[problem][rank] = report
                if report.verdict is Verdict.AC:
                    turns = [turn for turn in turns if turn.problem is not problem]
                yield [self._best(*each) for each in tried.items()]
            elif not stopped_after:
                turns.append(_Turn(problem, rank, seconds))

    def _candidates(self, problem: Problem) -> list[Submission]:
        """Return a copy of the submission for each candidate, with that file chosen as the answer.

        If no candidate is known, return just the submission, and leave the choice to the judge.
        """
        paths = self._paths[problem][:MOST_TRIED]
        return list(map(self._submission.answered_by, paths)) or [self._submission]

    def _best(self, problem: Problem, reports: Sequence[Report]) -> Report:
        return best_of(reports, self._submission, self._paths[problem])

    def _weight(self, turn: _Turn) -> float:
        weight = _weight(turn.problem, turn.rank, self._time_limit)
        return weight * _RETRY_DISCOUNT if turn.stopped_after else weight

    def _prepare_grade(
        self, problem: Problem, work: Submission, shown_only: bool
    ) -> Callable[[], Report]:
        """Return a function that grades `work`.

        The problem's cases are drawn here, so that drawing them is not counted in the turn's time.
        """
        with suppress(GraderError):  # Grading will meet the same error, and report it.
            suite = self._judge.suite(problem.slug)
            if shown_only:
                return partial(_on_shown_cases, self._judge, suite, work)
        return partial(self._judge.grade, work, problem.slug)


def _on_shown_cases(judge: Judge, whole: Suite, submission: Submission) -> Report:
    """Grade on the shown cases alone, out of the shown groups' share of the points.

    No hidden case is run, so the report can reveal nothing about them.
    """
    shown = Suite(
        whole.loaded, (each for each in whole.cases if not each.hidden), has_all_cases=True
    )
    points = whole.problem.points * shown.weight / (whole.weight or 1)
    return replace(judge.grade_on(shown, submission, is_scored=True), points=points)


def _within(seconds: float, work: Callable[[], T]) -> T | None:
    """Return the result of `work()`, or None if it was cancelled for taking over `seconds`."""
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
    """Return the TLE report that stands in for a candidate that has no verdict yet."""
    return Report(
        verdict=Verdict.TLE,
        message=_OUT_OF_TIME,
        file=submission.answer and submission.files[submission.answer].name,
        problem=problem.slug,
        title=problem.title,
        points=problem.points,
    )
