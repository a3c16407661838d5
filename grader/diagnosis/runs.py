"""Runs wrong solutions on just the cases that are asked for, and remembers their verdicts."""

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
# One run of a form may take this much CPU time, plus this many times the reference's time on all
# the cases. More lets a form that hangs delay a grade for longer. Less would stop slow forms.
_LEAST_SECONDS = 0.5
_TIMES_THE_REFERENCE = 30
# How many calls of wrong solutions one grade may ask for, where a call is one form on one case.
# After that, the search ends with what it has found.
MOST_CALLS = 10_000

Wanted = Mapping[WrongSolution, Sequence[int]]  # the indices of the cases to run each form on
Verdicts = dict[int, CaseVerdict]  # by the index of the case


class OverBudget(Exception):
    """A grade has asked for more calls than its `Budget` allows."""


class Budget:
    """The calls of wrong solutions that one grade may still ask for.

    A remembered call counts like a new one, so that the diagnosis does not depend on earlier grades
    or on how busy the judge is.
    """

    def __init__(self, calls: float | None = None) -> None:
        self._left = MOST_CALLS if calls is None else calls

    def spend(self, wanted: Wanted) -> None:
        """Count these calls. Raises `OverBudget` if there are too many."""
        self._left -= sum(map(len, wanted.values()))
        if self._left < 0:
            raise OverBudget


class WrongSolutionRuns:
    """A cache of wrong solutions' verdicts on a list of cases. Threads may share one.

    most_faults: how many of the forms in one request may fail to load or to finish.
    most_cached: how many verdicts to remember. Past that, only the latest request's forms are kept.
    """

    def __init__(
        self,
        suite: Suite,
        cases: Sequence[PreparedCase],
        *,
        most_faults: int = 0,
        most_cached: float = math.inf,
    ) -> None:
        problem = self._problem = suite.problem
        self._loaded = suite.loaded
        self._cases = cases
        seconds = _LEAST_SECONDS + _TIMES_THE_REFERENCE * suite.loaded.reference_seconds
        self._seconds = min(seconds, problem.limits.cpu_seconds)
        self._most_faults = most_faults
        self._most_cached = most_cached
        self._cache: dict[WrongSolution, Verdicts] = {}
        # The forms that failed to load or to finish. They are not run again.
        self._faults: dict[WrongSolution, PackError] = {}
        self._running = threading.Lock()
        self._series = object()  # Runs that pass the same `series` reuse a child process.

    def get(self, wanted: Wanted, budget: Budget) -> dict[WrongSolution, Verdicts]:
        """Return each form's verdicts on at least the wanted cases, running those not yet known.

        A form that fails to load or to finish is left out. Raises `PackError` if more than
        `most_faults` do, and `OverBudget` if the budget runs out.
        """
        budget.spend(wanted)
        known = {form: self._cache.setdefault(form, {}) for form in wanted}
        if self._missing(wanted, known):
            with self._running:
                while missing := self._missing(wanted, known):
                    self._run_all(missing, known)
                # The values are copied, since another thread may add a form meanwhile.
                if sum(map(len, list(self._cache.values()))) > self._most_cached:
                    self._cache = dict(known)
        return {form: found for form, found in known.items() if found.keys() >= set(wanted[form])}

    def _missing(self, wanted: Wanted, known: dict[WrongSolution, Verdicts]) -> Wanted:
        """Return the calls that must still be run. Raises `PackError` on too many faults."""
        missing = {
            form: indices
            for form, found in known.items()
            if (indices := [index for index in wanted[form] if index not in found])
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
