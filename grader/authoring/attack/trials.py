"""Run many versions of a reference in one child, and go on when one loops, crashes or hogs."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.suite import LoadedProblem
from grader.model.errors import PackError
from grader.runner.calls import Batch
from grader.runner.link import Stopped
from grader.runner.session import Session

T = TypeVar("T")
Marks = Iterator[tuple[PreparedCase, CaseVerdict]]

_FIRST_STAGES = (1, 6, 24)  # cases. Most mutants fail the first, and are sent no others
_LATER_STAGES = 64
_LEAST_SECONDS = 0.05  # of CPU for a stage, and this many times the reference's on top:
_TIMES_THE_REFERENCE = 10


@dataclass
class _Stage:
    cases: Sequence[PreparedCase]
    batch: Batch
    replies: Sequence[bytes] = ()  # the reference's, which need no marking
    seconds: float = 0.0


class Trials:
    """The cases are run in the order given."""

    def __init__(self, loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> None:
        self._loaded = loaded
        self._stages: list[_Stage] = []
        lengths = iter(_FIRST_STAGES)
        while cases:
            length = next(lengths, _LATER_STAGES)
            self._stages.append(_Stage(cases[:length], loaded.batch(cases[:length])))
            cases = cases[length:]

    def run(self, texts: Sequence[str], read: Callable[[Marks], T]) -> list[T | None]:
        """What `read` makes of each text's marks, or None if the text could not go on.

        Replies that are the reference's own get no mark. Cases run only as `read` asks for more.
        """
        results: list[T | None] = []

        def work(session: Session) -> None:
            is_warm = False
            for text in texts[len(results) :]:
                if not is_warm:
                    self._warm_up(session)
                try:
                    self._load(session, text)
                    results.append(read(self._marks(session)))
                    is_warm = True
                except (Stopped, PackError):
                    results.append(None)
                    session.replace_child()
                    is_warm = False

        if texts:
            with np.errstate(all="ignore"):
                self._loaded.oracle.runner.run_pack_code(work)
        return results

    def _load(self, session: Session, text: str | None = None) -> None:
        problem = self._loaded.problem
        self._loaded.oracle.load_solution(session, problem.reference, problem.limits, text)

    def _warm_up(self, session: Session) -> None:
        """A child's first calls are slow, which must not count against a mutant."""
        self._load(session)
        for stage in self._stages:
            if stage.replies and stage is not self._stages[0]:
                return
            session.link.restart_clocks()
            try:
                stage.replies = list(map(bytes, session.replies(stage.batch)))
            except Stopped as stop:
                raise self._loaded.problem.reference.error("does not finish", str(stop)) from None
            stage.seconds = _LEAST_SECONDS + _TIMES_THE_REFERENCE * session.link.used.cpu_seconds

    def _marks(self, session: Session) -> Marks:
        link = session.link
        for stage in self._stages:
            link.limits = replace(link.limits, cpu_seconds=stage.seconds)
            link.restart_clocks()
            replies = list(map(bytes, session.replies(stage.batch)))
            for prepared, reply, right in zip(stage.cases, replies, stage.replies, strict=True):
                if reply != right:
                    yield prepared, prepared.mark_reply(reply)


def passes(marks: Marks) -> bool:
    return not any(marked.failed for _, marked in marks)


def margin(marked: CaseVerdict) -> float:
    """In tolerances. A failure within the tolerance is one of another check, and is outright."""
    error = marked.error or 0.0
    return math.inf if marked.failed and error <= 1 else error


def margins(marks: Marks) -> dict[PreparedCase, float]:
    return {prepared: margin(marked) for prepared, marked in marks}
