"""Keep only the fair probes: the reference answers them, and right solutions must agree on them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grader.authoring.attack.probes import is_float
from grader.authoring.attack.trials import Trials, margins
from grader.grading.marking import PreparedCase
from grader.grading.suite import LoadedProblem
from grader.model.errors import PackError
from grader.model.values import leaves, plain, replaced
from grader.model.variations import nudged
from grader.pack.cases import Case
from grader.pack.problem import Problem
from grader.runner.calls import Batch, Returned
from grader.runner.wire import UNBOUNDED

# The share of the tolerance that the pack's right solutions must stay under. The rest is left for
# learners' solutions, which round differently. A smaller share fails more problems in `verify`.
TOLERANCE_SHARE = 0.1
# The same for an "auto" tolerance. That has a safety margin built in already, and may have been
# measured on another processor.
_AUTO_SHARE = 0.5
# CPU seconds for the reference on one probe, since a perturbed count can make it loop for ever. A
# probe that takes longer is dropped.
_PROBE_SECONDS = 1.0
# How far to move each float to imitate a rounding error, in machine epsilons. A larger step drops
# more probes as unstable.
_NUDGE_EPSILONS = 2


def allowed_share(problem: Problem) -> float:
    """Return the share of the tolerance that the pack's right solutions must stay under."""
    return _AUTO_SHARE if problem.epsilon else TOLERANCE_SHARE


def answered(loaded: LoadedProblem, cases: Sequence[Case]) -> list[PreparedCase]:
    """Return the cases that the reference answers, prepared with its answers.

    A result with NaN is not an answer. Nor is one with infinity, unless a stored case expects that,
    or none are stored yet.
    """
    is_new = not loaded.problem.cases.exists()
    has_infinity = is_new or any(_expects_any(np.isinf, prepared) for prepared in loaded.stored)
    return [
        prepared
        for prepared in _prepared(loaded, _finished(loaded, cases))
        if not _expects_any(np.isnan, prepared)
        and (has_infinity or not _expects_any(np.isinf, prepared))
    ]


def undisputed(loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> list[PreparedCase]:
    """Return the cases on which right solutions must agree.

    Each of the pack's right solutions must pass well within the tolerance, and a rounding error in
    the input must not move the answer by more than the tolerance.
    """
    problem = loaded.problem
    for file in (problem.reference, *problem.solutions("accepted")):
        (errors,) = Trials(loaded, cases).run([file.text()], margins)
        cases = [
            each
            for each in cases
            if errors is not None and errors.get(each, 0) < allowed_share(problem)
        ]
    for direction in (1, -1):
        near = [_nudged(loaded, prepared.case, direction) for prepared in cases]
        moved = {each.case.name: each.case.expected for each in answered(loaded, near)}
        cases = [c for c in cases if c.expectation.distance(moved.get(c.case.name)) <= 1]
    return list(cases)


def _expects_any(test: Any, prepared: PreparedCase) -> bool:
    """Say whether `test`, such as `np.isnan`, holds for any float of the expected result."""
    return any(o.tolerance and test(o.expected).any() for o in prepared.expectation.outputs)


def _finished(loaded: LoadedProblem, cases: Sequence[Case]) -> list[Case]:
    """Return the cases on which the reference returns in time, without raising."""
    problem = loaded.problem
    reference = loaded.oracle.program(problem.reference)

    def returns(case: Case) -> bool:
        batch = Batch.pack([(problem.positional(case.input), UNBOUNDED)], watch_inputs=False)
        execution = reference.run(batch, cpu_seconds=_PROBE_SECONDS, series=reference)
        return not execution.stopped and isinstance(next(execution.outcomes()), Returned)

    return list(filter(returns, cases))


def _prepared(loaded: LoadedProblem, cases: Sequence[Case]) -> list[PreparedCase]:
    """Prepare the cases, except any whose answer has the wrong type or fails `check`."""
    try:
        return loaded.custom(cases).cases if cases else []
    except PackError:
        # The error does not say which cases are bad, so find them by bisection.
        half = len(cases) // 2
        if not half:
            return []
        return _prepared(loaded, cases[:half]) + _prepared(loaded, cases[half:])


def _nudged(loaded: LoadedProblem, case: Case, direction: int) -> Case:
    """Return the case with its floats moved by a rounding error, where the rules allow that.

    direction: 1 or -1, which move each float in opposite ways.
    """
    inputs = case.input
    for path, leaf in leaves(plain(inputs)):
        if is_float(leaf):
            step = direction * _NUDGE_EPSILONS * float(np.finfo(np.asarray(leaf).dtype).eps)
            # Moving zeros and ties apart finds the corners at which several gradients are right.
            moved = nudged(leaf, step, apart=path[0] in loaded.problem.differentiated)
            inputs = loaded.allowed(replaced(plain(inputs), path, moved)) or inputs
    return replace(case, input=inputs, expected=None)
