"""Run many versions of a reference in one child, replacing it if one crashes or hits a limit."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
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
Verdicts = Iterator[tuple[PreparedCase, CaseVerdict]]

# The number of cases in each stage. Most mutants fail the first case, so the early stages are
# small. Larger stages run more cases needlessly, and smaller ones need more round trips.
_FIRST_STAGE_SIZES = (1, 6, 24)
_LATER_STAGE_SIZE = 64
# A stage's CPU limit is the base plus a multiple of the reference's time. A tighter limit stops
# mutants that are only slow. A looser one wastes time on those that loop for ever.
_BASE_SECONDS = 0.05
_TIMES_THE_REFERENCE = 10


@dataclass
class _Stage:
    """Cases that are sent to the child together."""

    cases: Sequence[PreparedCase]
    batch: Batch
    replies: Sequence[Frame] = ()  # the reference's
    seconds: float = 0.0  # the CPU limit


class Trials:
    """Runs versions of the reference on a fixed list of cases, in the order given."""

    def __init__(self, loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> None:
        self._loaded = loaded
        self._series = object()  # Runs that pass the same `series` reuse one child.
        self._stages: list[_Stage] = []
        lengths = iter(_FIRST_STAGE_SIZES)
        while cases:
            length = next(lengths, _LATER_STAGE_SIZE)
            self._stages.append(_Stage(cases[:length], loaded.batch(cases[:length])))
            cases = cases[length:]

    def run(self, texts: Sequence[str], summarise: Callable[[Verdicts], T]) -> list[T | None]:
        """Return a summary for each version, or None if it did not load, crashed or hit a limit.

        texts: the source of each version.
        summarise: reads one version's verdicts, such as `passes` or `margins`. A case on which the
            reply is identical to the reference's has no verdict. Stages run only as it reads on, so
            it saves time by stopping early.
        """
        results: list[T | None] = []
        is_warm = False
        for text in texts:
            if not is_warm:
                self._warm_up()
            program = self._loaded.oracle.program(self._loaded.problem.reference, text)
            try:
                with np.errstate(all="ignore"):
                    results.append(summarise(self._verdicts(program)))
                is_warm = True
            except (Stopped, PackError):
                results.append(None)
                is_warm = False
        return results

    def _warm_up(self) -> None:
        """Run the reference first, so that a new child's slow first calls are not a mutant's.

        The first time, this runs every stage, and records the reference's replies and times. After
        that it runs only the first stage.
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
            stage.seconds = _BASE_SECONDS + _TIMES_THE_REFERENCE * execution.cpu_seconds

    def _verdicts(self, program: PackProgram) -> Verdicts:
        """Yield a verdict for each case on which the program's reply is not the reference's."""
        for stage in self._stages:
            execution = program.run(stage.batch, cpu_seconds=stage.seconds, series=self._series)
            if execution.stopped:
                raise execution.stopped
            rows = zip(stage.cases, execution.replies, stage.replies, strict=True)
            for prepared, reply, reference_reply in rows:
                if reply != reference_reply:
                    yield prepared, prepared.mark_reply(reply)


def passes(verdicts: Verdicts) -> bool:
    """Say whether no case fails, stopping at the first that does."""
    return not any(verdict.failed for _, verdict in verdicts)


def first_failed(verdicts: Verdicts) -> list[PreparedCase]:
    """Return the first case that fails, alone in a list, or [] if none does."""
    return list(islice((prepared for prepared, verdict in verdicts if verdict.failed), 1))


def margin(verdict: CaseVerdict) -> float:
    """Return a case's error in tolerances, or infinity if it fails for some other reason."""
    error = verdict.error or 0.0
    return math.inf if verdict.failed and error <= 1 else error


def margins(verdicts: Verdicts) -> dict[PreparedCase, float]:
    """Return the `margin` of each case that has a verdict."""
    return {prepared: margin(verdict) for prepared, verdict in verdicts}
