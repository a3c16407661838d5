"""The cases that a submission is graded on, prepared once for any number of submissions."""

import math
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from grader.grading.compare import Expectation
from grader.grading.marking import PreparedCase
from grader.grading.oracle import Oracle
from grader.model.errors import PackError
from grader.model.values import Value
from grader.pack import Pack
from grader.pack.cases import Case, load_cases
from grader.pack.data import DataError
from grader.pack.problem import EXAMPLES
from grader.pack.rules import Rules
from grader.runner.calls import Batch, Returned
from grader.runner.interface import Runner
from grader.runner.wire import UNBOUNDED


class Suite:
    """The cases for one grade, with the shown ones first, packed into batches for a child.

    has_all_cases: whether these are all the pack's cases, and not just a few that were asked
        for, such as the examples.
    """

    def __init__(
        self, loaded: "LoadedProblem", cases: Iterable[PreparedCase], *, has_all_cases: bool
    ) -> None:
        problem = self.problem = loaded.problem
        self.loaded = loaded
        self.cases = sorted(cases, key=lambda prepared: prepared.hidden)
        if not self.cases:
            raise problem.cases.error("has no cases to grade with")
        # Hidden inputs go to a child only once it has answered all the shown ones.
        self.batches = [
            loaded.batch([each for each in self.cases if each.hidden == hidden])
            for hidden in (False, True)
        ]
        groups = {prepared.case.group for prepared in self.cases}
        self.has_all_cases = has_all_cases
        self.partial = not has_all_cases or groups != problem.groups.keys()
        # The score is out of this weight. A few cases that were asked for earn only their share of
        # the whole problem. But a group for which the pack has no cases does not count against it.
        self.weight = sum(
            g.weight for g in problem.groups.values() if g.name in groups or not has_all_cases
        )
        # Higher layers cache here what they work out from this suite, each under its own class.
        # Those objects refer to the suite, so a weak dictionary elsewhere would never free them.
        self.derived: dict[type, Any] = {}


class LoadedProblem:
    """What a pack holds for one problem, and the suites that can be made from it."""

    def __init__(self, pack: Pack, slug: str, runner: Runner) -> None:
        problem = self.problem = pack.problem(slug)
        problem.check_requirements()
        self.rules = Rules(problem)
        self.oracle = Oracle(pack, problem, self.rules, runner)
        self.digest = pack.digest(problem)
        self.reference_seconds = 0.0  # the reference's CPU time on all the cases, once it has run
        self._suites: dict[int | None, Suite] = {}
        self._preparing = threading.Lock()
        self.derived: dict[type, Any] = {}  # as in `Suite`, for what depends on no seed

    @cached_property
    def stored(self) -> list[PreparedCase]:
        """The cases in the problem's `cases.json`."""
        return self._prepared(load_cases(self.problem))

    def suite(self, seed: int | None) -> Suite:
        """Return `full_suite(seed)`, or `examples()` if the seed is None. Each is made once."""
        with self._preparing:
            if seed not in self._suites:
                self._suites[seed] = self.examples() if seed is None else self.full_suite(seed)
            return self._suites[seed]

    def examples(self) -> Suite:
        """Return a suite of the examples alone."""
        self._answer_with_stored([])  # This checks that the stored answers are up to date.
        return Suite(
            self, (p for p in self.stored if p.case.group == EXAMPLES), has_all_cases=False
        )

    def full_suite(self, seed: int) -> Suite:
        """Return a suite of the stored cases and, if the problem has a generator, fresh ones."""
        problem, cases = self.problem, list(self.stored)
        drawn = self.oracle.draw("fresh", seed) if problem.generator.exists() else []
        if fresh := self._prepared(self._answer_with_stored(drawn), fresh=True):
            if (with_nan := _first_with_nan(fresh)) and not _first_with_nan(cases):
                about = f"The case is {with_nan.name}, with the seed {seed}."
                raise problem.reference.error("returns NaN, which no stored case expects", about)
            cases += fresh
        return Suite(self, (prepared.seeded(seed) for prepared in cases), has_all_cases=True)

    def custom(self, cases: Sequence[Case], max_bytes: int = UNBOUNDED) -> Suite:
        """Return a suite of just these inputs, with the reference's answers.

        max_bytes: a limit on each answer, for inputs that are not the pack's own.
        """
        return Suite(
            self, self._prepared(self.oracle.answer(cases, max_bytes)), has_all_cases=False
        )

    def allowed(self, inputs: dict[str, Any]) -> dict[str, Value] | None:
        """Return the input with its declared types, or None if the types or the rules refuse it.

        If the rules crash on an input, they were not written for it, so it is refused too.
        """
        try:
            typed = self.problem.typed_input(inputs, {})
            return None if self.rules.broken_constraint(typed) else typed
        except (DataError, PackError):
            return None

    def distance(self, case: Case, other: Value) -> float:
        """Return how far another result is from a case's expected one, in tolerances.

        If the problem's own check decides, this is 0 if the check accepts each result when the
        other is the expected one, and otherwise inf.
        """
        problem = self.problem
        if problem.compares_values:
            return Expectation(problem.result, case.expected, case.tolerance).distance(other)
        with np.errstate(all="ignore"):
            for one, another in permutations((case.expected, other)):
                prepared = PreparedCase(problem, self.rules, replace(case, expected=one))
                if prepared.mark(Returned(another)).failed:
                    return math.inf
        return 0.0

    def batch(self, cases: Sequence[PreparedCase]) -> Batch:
        """Pack the calls of these cases into one request for a child."""
        calls = [prepared.call for prepared in cases]
        return Batch.pack(calls, watch_inputs=not self.problem.may_change_inputs)

    def _answer_with_stored(self, cases: Sequence[Case]) -> list[Case]:
        """Return these cases with the reference's answers.

        The reference is run on the stored cases too. Raises `PackError` if its answers to those are
        not the stored ones.
        """
        problem, stored = self.problem, self.stored
        if not cases and not problem.reference.exists():
            return []
        every_case = [*(prepared.case for prepared in stored), *cases]
        answered, seconds = self.oracle.timed_answers(every_case, stored=len(stored))
        self.reference_seconds = max(seconds, self.reference_seconds)
        for prepared, case in zip(stored, answered, strict=False):
            if self.distance(prepared.case, case.expected) > 1:
                advice = f"Run `grade cases {problem.slug}`"
                cause = f"its answers are not those of the reference as it is now. {advice}"
                raise problem.cases.error(cause, f"They differ on {case.name}.")
        return self.oracle.with_tolerances(answered[len(stored) :])

    def _prepared(self, cases: Sequence[Case], *, fresh: bool = False) -> list[PreparedCase]:
        """Prepare the cases. Raises `PackError` unless each accepts its own expected result."""
        made = [PreparedCase(self.problem, self.rules, case, fresh=fresh) for case in cases]
        with np.errstate(all="ignore"):
            for prepared in made:
                marked = prepared.mark(Returned(prepared.case.expected))
                if marked.fault:
                    raise marked.fault
                if marked.failed:
                    about = f"On {prepared.case.name}: {marked.message}"
                    raise self.problem.rules.error("check() rejects an expected answer", about)
        return made


def _first_with_nan(cases: Sequence[PreparedCase]) -> Case | None:
    """Return the first case whose expected result holds NaN, if there is one."""
    for prepared in cases:
        if any(o.tolerance and np.isnan(o.expected).any() for o in prepared.expectation.outputs):
            return prepared.case
    return None
