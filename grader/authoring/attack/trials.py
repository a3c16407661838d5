"""Run many versions of a reference in a few children, replacing any that is stopped."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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
from grader.runner.launch import CORES
from grader.runner.pool import MAX_PARALLEL_SERIES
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
_MIN_VERSIONS_PER_CHILD = 6  # With fewer, starting another child costs more than it saves.
# All the proofs that run at once share these threads, so that they do not overload the host.
_WORKERS = min(CORES, MAX_PARALLEL_SERIES)
_THREADS = ThreadPoolExecutor(_WORKERS, "trials")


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
        series = object()  # Runs that pass the same `series` reuse one child.
        if texts and self._stages and not self._stages[0].replies:
            self._measure_reference(series)
        count = max(min(_WORKERS, len(texts) // _MIN_VERSIONS_PER_CHILD), 1)
        every_series = [series, *(object() for _ in range(count - 1))]
        futures = [
            _THREADS.submit(self._run_in_turn, texts[start::count], summarise, each)
            for start, each in enumerate(every_series)
        ]
        results: list[T | None] = [None] * len(texts)
        for start, future in enumerate(futures):
            results[start::count] = future.result()
        return results

    def _run_in_turn(
        self, texts: Sequence[str], summarise: Callable[[Verdicts], T], series: object
    ) -> list[T | None]:
        """Do as `run` does, in the one child of a series."""
        oracle, file = self._loaded.oracle, self._loaded.problem.reference
        results: list[T | None] = []
        is_warm = False
        for text in texts:
            # The reference runs first, so that a new child's slow first calls are not a mutant's.
            if not is_warm and self._stages:
                oracle.program(file).run(self._stages[0].batch, series=series)
            try:
                with np.errstate(all="ignore"):
                    results.append(summarise(self._verdicts(oracle.program(file, text), series)))
                is_warm = True
            except (Stopped, PackError):
                results.append(None)
                is_warm = False
        return results

    def _measure_reference(self, series: object) -> None:
        """Record the reference's replies and its time on each stage."""
        file = self._loaded.problem.reference
        reference = self._loaded.oracle.program(file)
        for stage in self._stages:
            execution = reference.run(stage.batch, series=series)
            if execution.stopped:
                raise file.error("does not finish", str(execution.stopped))
            stage.replies = execution.replies
            stage.seconds = _BASE_SECONDS + _TIMES_THE_REFERENCE * execution.cpu_seconds

    def _verdicts(self, program: PackProgram, series: object) -> Verdicts:
        """Yield a verdict for each case on which the program's reply is not the reference's."""
        for stage in self._stages:
            execution = program.run(stage.batch, cpu_seconds=stage.seconds, series=series)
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
