"""Run wrong solutions on just the cases that are asked for, and remember what they did."""

import math
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.grading.suite import Suite
from grader.model.errors import PackError
from grader.pack.mistakes import WrongSolution
from grader.runner.calls import Batch
from grader.runner.launch import CORES
from grader.runner.link import Stopped
from grader.runner.session import Session
from grader.runner.wire import Frame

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


class Runs:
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
        self._limits = replace(problem.limits, cpu_seconds=min(seconds, problem.limits.cpu_seconds))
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
            with self._running, ThreadPoolExecutor(_CHILDREN_AT_ONCE) as threads:
                while missing := list(self._missing(wanted, known).items()):
                    count = min(_CHILDREN_AT_ONCE, len(missing))
                    shares = (dict(missing[start::count]) for start in range(count))
                    list(threads.map(partial(self._run_share, known), shares))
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

    def _run_share(self, known: dict[WrongSolution, Verdicts], share: Wanted) -> None:
        """In one child, which the first fault ends."""
        batches: dict[tuple[int, ...], Batch] = {}
        current, keep = next(iter(share)), self._most_kept == math.inf

        def work(session: Session) -> None:
            nonlocal current
            for form, indices in share.items():
                current = form
                if (key := tuple(indices)) not in batches:
                    batches[key] = self._loaded.batch([self._cases[index] for index in key])
                replies = self._replies(session, form, batches[key])
                for index, reply in zip(key, replies, strict=True):
                    known[form][index] = self._cases[index].mark_reply(reply, keep=keep)

        try:
            with np.errstate(all="ignore"):
                self._loaded.oracle.runner.run_pack_code(work, self._series)
        except PackError as fault:
            self._faults[current] = fault

    def _replies(self, session: Session, form: WrongSolution, batch: Batch) -> list[Frame]:
        try:
            self._loaded.oracle.load_solution(session, form.file, self._limits, form.text)
        except PackError as fault:
            raise form.error(self._problem, "cannot be loaded", fault.in_full()) from None
        try:
            return list(session.replies(batch))
        except Stopped as stop:
            raise form.error(self._problem, "does not finish", str(stop)) from None
