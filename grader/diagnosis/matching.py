"""Name a mistake from how a submission behaves. Pure functions over marks, one for each case."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from grader.grading.checks import explanations
from grader.grading.compare import allowed_error
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.model import faults
from grader.model.report import Verdict
from grader.model.values import leaves_agree, plain
from grader.pack.problem import Problem
from grader.pack.types import Tolerance, coarsest_rounding

T = TypeVar("T")

BUILT_IN = {
    "wrong-type": "The result is not the kind of object that the statement asks for.",
    "wrong-keys": "The result's keys are not exactly those that the statement asks for.",
    "wrong-dtype": "A result has the wrong dtype. A tensor that you create takes torch's default "
    "unless you give it one, and a conversion on the way changes it too.",
    "wrong-shape": "A result has the wrong shape. Follow the shape through each step, above all "
    "where a size is 1 or two sizes are equal. If a length depends on which items you keep, check "
    "your bounds.",
    "precision-lost": "The numbers are close, but not close enough. Look for a step done in lower "
    "precision (a new tensor is float32 by default), for rounding, or for an added epsilon.",
    **explanations(),
    **faults.EXPLANATIONS,
}
_IN_LOW_PRECISION = {
    "precision-lost": "The numbers are close, but further off than rounding explains. Look for an "
    "added epsilon, a rounded constant, a step in half precision, or a difference of two large "
    "numbers that are nearly equal.",
}

_AGREE_IN_TEN = 9
_FEWEST_EXCEPTIONS = 3
_MISSHAPEN = Tolerance(atol=1e-6, rtol=1e-6)  # between two results of the same wrong shape
_SMALL_ERROR = 1e-3  # relative to the size of the output


def built_in(problem: Problem) -> dict[str, str]:
    """The explanations as they suit this problem: float32 is no fault where it was asked for."""
    is_low = coarsest_rounding(problem.result, *(each.type for each in problem.arguments))
    return BUILT_IN | _IN_LOW_PRECISION if is_low else BUILT_IN


def probes(marks: Sequence[CaseVerdict]) -> list[int]:
    """The fewest failing cases such that a form that agrees on none of them cannot fit."""
    failing = [index for index, mark in enumerate(marks) if mark.failed]
    failing.sort(key=lambda index: vagueness(marks[index]))
    return failing[: len(failing) * (10 - _AGREE_IN_TEN) // 10 + 1]


def vagueness(mark: CaseVerdict) -> int:
    """Many mistakes raise the same exception or give NaN. Few give the same wrong numbers."""
    return (mark.verdict is not Verdict.WA) + (mark.verdict is not Verdict.WA or bool(mark.kind))


def fit(
    cases: Sequence[PreparedCase],
    marks: Sequence[CaseVerdict],
    form: Sequence[CaseVerdict],
    beside: Sequence[CaseVerdict] | None = None,
) -> float:
    """The share of the cases that either fails on which they agree, or 0 if that is too little.

    Given `beside`, the cases that count are those on which either differs from it.
    """
    if beside is None:
        either = {i for i, mark in enumerate(marks) if mark.failed or form[i].failed}
    else:
        either = {*differences(cases, marks, beside), *differences(cases, form, beside)}
    agreed = [marks[i] for i in either if same_outcome(cases[i], marks[i], form[i])]
    if all(mark.verdict is not Verdict.WA for mark in agreed):
        # A type of exception has many causes. Only where it is raised, and where not, tells one.
        both_pass, others = len(marks) - len(either), len(marks) - len(agreed)
        if len(agreed) < _FEWEST_EXCEPTIONS or not _is_enough(both_pass, others):
            return 0.0
    return len(agreed) / len(either) if _is_enough(len(agreed), len(either)) else 0.0


def best(fits: Mapping[T, float]) -> list[T]:
    """Those that fit exactly or, if none does, all that fit. The best comes first."""
    exact = [each for each, share in fits.items() if share == 1]
    return exact or sorted((each for each in fits if fits[each]), key=lambda each: -fits[each])


def differences(
    cases: Sequence[PreparedCase], marks: Sequence[CaseVerdict], others: Sequence[CaseVerdict]
) -> list[int]:
    every = enumerate(zip(cases, marks, others, strict=True))
    return [index for index, each in every if not same_outcome(*each)]


def same_outcome(prepared: PreparedCase, mark: CaseVerdict, other: CaseVerdict) -> bool:
    return same_failure(prepared, mark, other) if mark.failed else not other.failed


def _is_enough(part: int, whole: int) -> bool:
    return part > 0 and 10 * part >= _AGREE_IN_TEN * whole


def same_failure(prepared: PreparedCase, mark: CaseVerdict, other: CaseVerdict) -> bool:
    """Whether both fail with the same values, non-finite places or type of exception."""
    if not mark.failed or mark.verdict is not other.verdict or mark.signature != other.signature:
        return False
    if mark is other:  # the very same reply
        return True
    if mark.outputs is None or other.outputs is None:
        return mark.outputs is other.outputs and (
            mark.kind != "wrong-shape"
            or leaves_agree(_same_misshapen, plain(mark.actual), plain(other.actual))
        )
    if not prepared.compares_values:  # what the check found is all that there is to go by
        found = mark.kind, mark.named
        return any(found) and found == (other.kind, other.named)
    for output, ours, theirs in zip(
        prepared.expectation.outputs, mark.outputs, other.outputs, strict=True
    ):
        if output.tolerance is None:
            same = ours == theirs
        else:
            same = _close(ours, theirs, output.tolerance)
        if not np.all(same):
            return False
    return True


def _close(ours: Any, theirs: Any, tolerance: Tolerance) -> Any:
    close = np.abs(ours - theirs) <= allowed_error(theirs, tolerance)
    return np.where(np.isfinite(theirs), close, ~np.isfinite(ours))


def _same_misshapen(ours: Any, theirs: Any) -> bool:
    if type(ours) is not type(theirs):
        return False
    if np.shape(ours) != np.shape(theirs):
        return False
    are_floats = np.asarray(ours).dtype.kind == np.asarray(theirs).dtype.kind == "f"
    return bool(np.all(_close(ours, theirs, _MISSHAPEN) if are_floats else ours == theirs))


def by_checks(cases: Sequence[PreparedCase], marks: Sequence[CaseVerdict]) -> str | None:
    """The built-in id, or else that of the problem's own check, that explains most failures."""
    failures = [
        (prepared, mark) for prepared, mark in zip(cases, marks, strict=False) if mark.failed
    ]
    if kind := _most([mark.kind for _, mark in failures]):
        return kind
    named = _most([mark.named for _, mark in failures])
    if 2 * len(failures) > len(marks):
        small = [pair for pair in failures if _has_small_errors(*pair)]
        # Rounding errs both ways. A steady shrink that the check has a name for is not rounding.
        if _is_enough(len(small), len(failures)) and not (named and _is_biased(small)):
            return "precision-lost"
    return named


def by_findings(marks: Sequence[CaseVerdict]) -> str | None:
    """Where a check alone decides: its commonest finding, if it names most of the failures."""
    found = [
        mark.outputs is not None and (mark.kind or mark.named) for mark in marks if mark.failed
    ]
    named = Counter(each for each in found if each)
    return named.most_common(1)[0][0] if 2 * named.total() > len(found) else None


def _most(ids: list[str | None]) -> str | None:
    common = Counter(filter(None, ids)).most_common(1)
    return common[0][0] if common and 2 * common[0][1] > len(ids) else None


def _has_small_errors(prepared: PreparedCase, mark: CaseVerdict) -> bool:
    if mark.outputs is None or mark.error is None or not 1 < mark.error < math.inf:
        return False
    for output, actual in zip(prepared.expectation.outputs, mark.outputs, strict=True):
        if output.tolerance:
            finite = np.isfinite(output.expected)
            scale = np.abs(output.expected[finite]).max(initial=1)
            if np.abs(actual - output.expected)[finite].max(initial=0) > _SMALL_ERROR * scale:
                return False
    return True


def _is_biased(failures: list[tuple[PreparedCase, CaseVerdict]]) -> bool:
    lean = count = 0.0
    for prepared, mark in failures:
        for output, actual in zip(prepared.expectation.outputs, mark.outputs or (), strict=True):
            if output.tolerance:
                wrong = output.errors(actual) > 1
                signs = np.sign((actual - output.expected) * output.expected)[wrong]
                if signs.size:
                    lean += signs.mean()
                    count += 1
    return abs(lean) > 0.7 * count
