"""Run wrong solutions on just the cases that are asked for, and remember what they did."""

import math
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.suite import Suite
from grader.model.errors import PackError
from grader.pack.mistakes import WrongSolution
from grader.runner.calls import Batch
from grader.runner.launch import CORES

_CHILDREN_AT_ONCE = min(CORES, 4)
_LEAST_SECONDS = 0.5  # of CPU for one form, and this many times the reference's on top:
_TIMES_THE_REFERENCE = 30
MOST_CALLS = 10_000  # of wrong solutions, for one grade

Wanted = Mapping[WrongSolution, Sequence[int]]  # the positions of cases
Verdicts = dict[int, CaseVerdict]


class OverBudget(Exception):
    pass


class Budget:
    """Counts calls, remembered or not, so that neither load nor past grades can change a name."""

    def __init__(self, calls: float | None = None) -> None:
        self._left = MOST_CALLS if calls is None else calls

    def spend(self, wanted: Wanted) -> None:
        self._left -= sum(map(len, wanted.values()))
        if self._left < 0:
            raise OverBudget


class WrongSolutionRuns:
    def __init__(
        self,
        suite: Suite,
        cases: Sequence[PreparedCase],
        *,
        most_faults: int = 0,
        most_kept: float = math.inf,
    ) -> None:
        problem = self._problem = suite.problem
        self._loaded = suite.loaded
        self._cases = cases
        seconds = _LEAST_SECONDS + _TIMES_THE_REFERENCE * suite.loaded.reference_seconds
        self._seconds = min(seconds, problem.limits.cpu_seconds)
        self._most_faults = most_faults
        self._most_kept = most_kept
        self._kept: dict[WrongSolution, Verdicts] = {}
        self._faults: dict[WrongSolution, PackError] = {}  # none is worth another wait
        self._running = threading.Lock()
        self._series = object()

    def get(self, wanted: Wanted, budget: Budget) -> dict[WrongSolution, Verdicts]:
        """Up to `most_faults` forms that do not run to the end are left out. More raise."""
        budget.spend(wanted)
        known = {form: self._kept.setdefault(form, {}) for form in wanted}
        if self._missing(wanted, known):
            with self._running:
                while missing := self._missing(wanted, known):
                    self._run_all(missing, known)
                if sum(map(len, list(self._kept.values()))) > self._most_kept:
                    self._kept = dict(known)
        return {f: has for f, has in known.items() if has.keys() >= set(wanted[f])}

    def _missing(self, wanted: Wanted, known: dict[WrongSolution, Verdicts]) -> Wanted:
        missing = {
            form: indices
            for form, has in known.items()
            if (indices := [index for index in wanted[form] if index not in has])
        }
        faults = [self._faults[form] for form in missing if form in self._faults]
        if len(faults) > self._most_faults:
            raise faults[0].with_traceback(None)
        return {form: indices for form, indices in missing.items() if form not in self._faults}

    def _run_all(self, missing: Wanted, known: dict[WrongSolution, Verdicts]) -> None:
        """Run forms in a few children at once, until all are done or a new fault turns up."""
        faults_before = len(self._faults)

        @cache
        def batch_of(indices: tuple[int, ...]) -> Batch:
            return self._loaded.batch([self._cases[index] for index in indices])

        def run(form: WrongSolution) -> None:
            if len(self._faults) == faults_before:
                known[form] |= self._run(form, missing[form], batch_of(tuple(missing[form])))

        with ThreadPoolExecutor(_CHILDREN_AT_ONCE) as threads:
            list(threads.map(run, missing))

    def _run(self, form: WrongSolution, indices: Sequence[int], batch: Batch) -> Verdicts:
        """Return the form's verdicts on these cases, or none if it does not run to the end."""
        program = self._loaded.oracle.program(form.file, form.text)
        try:
            execution = program.run(batch, cpu_seconds=self._seconds, series=self._series)
        except PackError as fault:
            self._faults[form] = form.error(self._problem, "cannot be loaded", fault.in_full())
            return {}
        if stop := execution.stopped:
            self._faults[form] = form.error(self._problem, "does not finish", str(stop))
            return {}
        with np.errstate(all="ignore"):
            replies = zip(indices, execution.replies, strict=True)
            return {index: self._cases[index].mark_reply(reply) for index, reply in replies}
