"""Scores how near a result is to the right one. That only steers the search, and proves nothing.

An *output* is one array or scalar of a result. Each output is scored separately, so that the search
notices an edit that fixes one of them while another mistake still spoils the rest.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from grader.grading.compare import ExpectedOutput
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.model.report import Verdict
from grader.model.values import Array, part_at

Fitness = tuple[float, ...]  # a score for each output

# The scores, from worst to best. Their order says what counts as progress. Each gap must be wider
# than `search._LEAST_GAIN`, or the search would not see the move from one score to the next.
_RAISED = 0.0  # The call raised, crashed or ran out of steps.
_RAISED_LATER = 0.1  # It raised on a line that it did not reach before the last edit.
_MISSING = 0.15  # It returned, but this output is absent, or of a type that cannot be compared.
_MISSHAPEN = 0.2  # The output has the wrong shape.
_FAR = 0.3  # Its values are far off. Wrong values score from here up to `_NEAR`.
_PROPORTIONAL = 0.8  # It is right but for a constant factor, which one more edit may well fix.
_NEAR = 0.9  # Its values are only just outside the tolerance.
RIGHT = 1.0

# The orders of magnitude of error, in tolerances, over which a score falls from `_NEAR` to `_FAR`.
# With fewer, large errors all look alike. With more, a smaller error gains too little to count.
_DECADES = 8
# Only this many outputs are scored. More would slow every trial of a result with many parts, and
# with fewer the search is blind to more partial fixes.
_MOST_OUTPUTS = 12
# Two arrays are proportional if their squared cosine is this near to 1. It allows for rounding.
# A larger value would take in arrays that are merely alike.
_PROPORTION_TOLERANCE = 1e-10


class Stage(IntEnum):
    """How far an output has got, whatever the size of its error."""

    RAISED = 0
    MISSHAPEN = 1  # or missing
    WRONG = 2
    RIGHT = 3


def fitness_of(case: PreparedCase, marked: CaseVerdict | None) -> Fitness:
    """Score each output of a result. Only a case that passes is `RIGHT` in all of them.

    marked: the verdict on the result, or None if the run gave no usable reply.
    """
    outputs = case.expectation.outputs[:_MOST_OUTPUTS]
    count = max(len(outputs), 1)
    if marked is None:
        return (_RAISED,) * count
    if marked.verdict not in (Verdict.AC, Verdict.WA):
        # `RepairServer._run_case` sends this word in place of the exception's text.
        return (_RAISED_LATER if marked.message == "further" else _RAISED,) * count
    if not marked.failed:
        return (RIGHT,) * count
    scores = tuple(_score(output, _actual_value(marked.actual, output)) for output in outputs)
    if marked.outputs is not None and marked.error is None:
        # The problem has many right answers, so the distance from the reference's means nothing.
        scores = tuple(score if score == RIGHT else _FAR for score in scores)
    if min(scores, default=RIGHT) < RIGHT:
        return scores
    # The case fails for a reason that the scores miss, such as a wrong dtype or a changed input.
    return (_NEAR,) * count


def is_right(fitness: Fitness) -> bool:
    """Say whether the case passes."""
    return min(fitness) == RIGHT


def stages(fitness: Fitness) -> tuple[Stage, ...]:
    """Return the stage of each output."""
    return tuple(map(_stage, fitness))


def without_later_exception_bonus(fitness: Fitness) -> Fitness:
    """Remove the bonus for an exception that moved to a later line.

    The next edit is compared with this result, and must be able to earn the bonus again.
    """
    return tuple(_RAISED if score == _RAISED_LATER else score for score in fitness)


def _stage(score: float) -> Stage:
    if score == RIGHT:
        return Stage.RIGHT
    if score >= _FAR:
        return Stage.WRONG
    return Stage.MISSHAPEN if score >= _MISSING else Stage.RAISED


def _actual_value(result: Any, output: ExpectedOutput) -> Any:
    """Return what the result holds in this output's place, or None if it has no such part."""
    value = part_at(result, output.path)
    return value.data if isinstance(value, Array) else value


def _score(output: ExpectedOutput, actual: Any) -> float:
    """Return the score of one output of a call that returned."""
    if not isinstance(actual, np.ndarray | int | float | str):
        return _MISSING
    if np.shape(actual) != output.expected.shape:
        return _MISSHAPEN
    try:
        errors = np.maximum(output.errors(np.asarray(actual)), 1)  # in tolerances
    except (TypeError, OverflowError):
        return _MISSING
    if errors.max(initial=1) == 1:
        return RIGHT
    distance = float(np.minimum(np.log10(errors) / _DECADES, 1).mean())  # from 0 to 1
    score = _NEAR - (_NEAR - _FAR) * distance
    return max(score, _PROPORTIONAL if _is_proportional(actual, output.expected) else _FAR)


def _is_proportional(actual: Any, expected: Any) -> bool:
    """Say whether an array of floats is right but for a constant factor."""
    if expected.dtype.kind != "f" or expected.size < 2 or np.asarray(actual).dtype.kind != "f":
        return False
    # The Cauchy-Schwarz inequality is an equality only for proportional vectors.
    dot = np.vdot(actual, expected)
    actual_squared = np.vdot(actual, actual)
    expected_squared = np.vdot(expected, expected)
    bound = (1 - _PROPORTION_TOLERANCE) * actual_squared * expected_squared
    return bool(0 < bound <= dot**2 < np.inf)
