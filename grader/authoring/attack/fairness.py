"""Which inputs the reference answers, and on which of them right solutions must agree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grader.authoring.attack.probes import allowed, is_float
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

TOLERANCE_SHARE = 0.1
_AUTO_SHARE = 0.5  # where the margin is built in, and was measured on another processor
_PROBE_SECONDS = 1.0  # of CPU. A varied count can make the reference run for ever
_NUDGE = 2  # units in the last place


def allowed_share(problem: Problem) -> float:
    """Of the tolerance, that a right solution may use."""
    return _AUTO_SHARE if problem.epsilon else TOLERANCE_SHARE


def answered(loaded: LoadedProblem, cases: Sequence[Case]) -> list[PreparedCase]:
    """Those that the reference answers. NaN does not count, nor infinity if no case has it."""
    has_infinity = any(_holds(np.isinf, prepared) for prepared in loaded.stored)
    return [
        prepared
        for prepared in _prepared(loaded, _finished(loaded, cases))
        if not _holds(np.isnan, prepared) and (has_infinity or not _holds(np.isinf, prepared))
    ]


def undisputed(loaded: LoadedProblem, cases: Sequence[PreparedCase]) -> list[PreparedCase]:
    """Those that every right solution passes with room, and that no rounding could turn."""
    problem = loaded.problem
    for file in (problem.reference, *problem.solutions("accepted")):
        (found,) = Trials(loaded, cases).run([file.text()], margins)
        cases = [c for c in cases if found is not None and found.get(c, 0) < allowed_share(problem)]
    for direction in (1, -1):
        near = [_nudged(loaded, prepared.case, direction) for prepared in cases]
        moved = {each.case.name: each.case.expected for each in answered(loaded, near)}
        cases = [c for c in cases if c.expectation.distance(moved.get(c.case.name)) <= 1]
    return list(cases)


def _holds(test: Any, prepared: PreparedCase) -> bool:
    return any(o.tolerance and test(o.expected).any() for o in prepared.expectation.outputs)


def _finished(loaded: LoadedProblem, cases: Sequence[Case]) -> list[Case]:
    """Those on which the reference returns."""
    problem = loaded.problem
    reference = loaded.oracle.program(problem.reference)

    def returns(case: Case) -> bool:
        batch = Batch.pack([(problem.positional(case.input), UNBOUNDED)], watch_inputs=False)
        execution = reference.run(batch, cpu_seconds=_PROBE_SECONDS, series=reference)
        return not execution.stopped and isinstance(next(execution.outcomes()), Returned)

    return list(filter(returns, cases))


def _prepared(loaded: LoadedProblem, cases: Sequence[Case]) -> list[PreparedCase]:
    """Leaves out any whose answer has another type, or fails the problem's own check."""
    try:
        return loaded.custom(cases).cases if cases else []
    except PackError:
        half = len(cases) // 2
        return _prepared(loaded, cases[:half]) + _prepared(loaded, cases[half:]) if half else []


def _nudged(loaded: LoadedProblem, case: Case, direction: int) -> Case:
    """Each float moves by a rounding error, where the rules allow."""
    inputs = case.input
    for path, leaf in leaves(plain(inputs)):
        if is_float(leaf):
            step = direction * _NUDGE * float(np.finfo(np.asarray(leaf).dtype).eps)
            inputs = allowed(loaded, replaced(plain(inputs), path, nudged(leaf, step))) or inputs
    return replace(case, input=inputs, expected=None)
