"""How near a result is to the right one. It only steers the search, and proves nothing."""

from typing import Any

import numpy as np

from grader.grading.compare import ExpectedOutput
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.model.report import Verdict
from grader.model.values import Array, part_at

Fitness = tuple[float, ...]  # for each of the first outputs, from 0 to `RIGHT`
RIGHT = 1.0

_MOST_OUTPUTS = 12
_RAISED_LATER, _MISSING, _MISSHAPEN, _FAR, _NEAR = 0.1, 0.15, 0.2, 0.3, 0.9
_IN_PROPORTION = 0.8
_DECADES = 8  # of tolerances, beyond which all errors are alike


def fitness(case: PreparedCase, marked: CaseVerdict | None) -> Fitness:
    """Only a case that passes is right in every output."""
    outputs = case.expectation.outputs[:_MOST_OUTPUTS]
    count = max(len(outputs), 1)
    if marked is None or marked.verdict not in (Verdict.AC, Verdict.WA):
        return (_RAISED_LATER if marked and marked.message == "further" else 0.0,) * count
    if not marked.failed:
        return (RIGHT,) * count
    found = tuple(_of_output(output, _at(marked.actual, output)) for output in outputs)
    if marked.outputs is not None and marked.error is None:  # other values may be right too
        found = tuple(each if each == RIGHT else _FAR for each in found)
    return found if min(found, default=RIGHT) < RIGHT else (_NEAR,) * count


def is_right(near: Fitness) -> bool:
    return min(near) == RIGHT


def form(near: Fitness) -> tuple[int, ...]:
    """For each output: 0 if the call raised, 1 if it is misshapen, 2 if wrong, and 3 if right."""
    return tuple((each >= _MISSING) + (each >= _FAR) + (each == RIGHT) for each in near)


def settled(near: Fitness) -> Fitness:
    """To raise later than before counts once, for the edit that brought that about."""
    return tuple(0.0 if each == _RAISED_LATER else each for each in near)


def _at(value: Any, output: ExpectedOutput) -> Any:
    value = part_at(value, output.path)
    return value.data if isinstance(value, Array) else value


def _of_output(output: ExpectedOutput, actual: Any) -> float:
    if not isinstance(actual, np.ndarray | int | float | str):
        return _MISSING
    if np.shape(actual) != output.expected.shape:
        return _MISSHAPEN
    try:
        errors = np.maximum(output.errors(np.asarray(actual)), 1)
    except (TypeError, OverflowError):
        return _MISSING
    if errors.max(initial=1) == 1:
        return RIGHT
    near = _NEAR - (_NEAR - _FAR) * float(np.minimum(np.log10(errors) / _DECADES, 1).mean())
    return max(near, _IN_PROPORTION if _is_in_proportion(actual, output.expected) else _FAR)


def _is_in_proportion(actual: Any, expected: Any) -> bool:
    """Whether it is right but for a factor."""
    if expected.dtype.kind != "f" or expected.size < 2 or np.asarray(actual).dtype.kind != "f":
        return False
    both, own, due = np.vdot(actual, expected), np.vdot(actual, actual), np.vdot(expected, expected)
    return bool(0 < (1 - 1e-10) * own * due <= both**2 < np.inf)
