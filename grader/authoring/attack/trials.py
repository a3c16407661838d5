"""Run many versions of a reference in one child, and go on when one loops, crashes or hogs."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.pack_code import PackProgram
from grader.grading.suite import LoadedProblem
from grader.model.errors import PackError
from grader.runner.calls import Batch
from grader.runner.errors import Stopped
from grader.runner.wire import Frame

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
    replies: Sequence[Frame] = ()  # the reference's, which need no marking
    seconds: float = 0.0


class Trials:
    """The cases are run in the order given."""

    def __init__(self, loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> None:
        self._loaded = loaded
        self._series = object()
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
        is_warm = False
        for text in texts:
            if not is_warm:
                self._warm_up()
            program = self._loaded.oracle.program(self._loaded.problem.reference, text)
            try:
                with np.errstate(all="ignore"):
                    results.append(read(self._marks(program)))
                is_warm = True
            except (Stopped, PackError):
                results.append(None)
                is_warm = False
        return results

    def _warm_up(self) -> None:
        """Run the reference in a new child, whose slow first calls must not count against a mutant.

        The first time, this also records the reference's replies and times, for every stage.
        """
        file = self._loaded.problem.reference
        reference = self._loaded.oracle.program(file)
        for stage in self._stages:
            if stage.replies and stage is not self._stages[0]:
                return
            execution = reference.run(stage.batch, series=self._series)
            if execution.stopped:
                raise file.error("does not finish", str(execution.stopped))
            stage.replies = execution.replies
            stage.seconds = _LEAST_SECONDS + _TIMES_THE_REFERENCE * execution.cpu_seconds

    def _marks(self, program: PackProgram) -> Marks:
        for stage in self._stages:
            execution = program.run(stage.batch, cpu_seconds=stage.seconds, series=self._series)
            if execution.stopped:
                raise execution.stopped
            rows = zip(stage.cases, execution.replies, stage.replies, strict=True)
            for prepared, reply, right in rows:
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
