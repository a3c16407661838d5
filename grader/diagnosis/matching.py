"""Compares a submission's failures with a form's, and finds mistakes that the checks can name.

These are pure functions. A sequence of verdicts has one for each case, in the order of `cases`.
"""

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

# What the learner reads for each mistake that any problem can name, by its id.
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
    "none-returned": "A result is None. Look for a missing `return`, or for a variable that starts "
    "as None and is not always set.",
    **explanations(),
    **faults.EXPLANATIONS,
}
_LOW_PRECISION_WORDING = {
    "precision-lost": "The numbers are close, but further off than rounding explains. Look for an "
    "added epsilon, a rounded constant, a step in half precision, or a difference of two large "
    "numbers that are nearly equal.",
}

# On how many cases in ten a form must agree with the submission. With fewer, more false names would
# be given. With all ten, one odd case would cost the name.
_AGREE_IN_TEN = 9
# If only exceptions agree, there must be this many. One or two may well agree by chance.
_FEWEST_EXCEPTIONS = 3
# For comparing two results of the same wrong shape, to which the problem's tolerances do not apply.
_MISSHAPEN_TOLERANCE = Tolerance(atol=1e-6, rtol=1e-6)
# The largest error that counts as lost precision, relative to the output's largest value, or to 1
# if that is more. With a larger one, wrong formulas would be put down to rounding.
_SMALL_ERROR = 1e-3
# Errors are biased if the mean of their signs is further from 0 than this, where 1 means that all
# go the same way. With less, rounding errors would sometimes look biased by chance.
_LEAST_BIAS = 0.7


def built_in_explanations(problem: Problem) -> dict[str, str]:
    """Return the explanation of each built-in mistake, worded to suit this problem.

    A problem that asks for float32 or float16 must not tell the learner to avoid float32.
    """
    if coarsest_rounding(problem.result, *(each.type for each in problem.arguments)):
        return BUILT_IN | _LOW_PRECISION_WORDING
    return BUILT_IN


def choose_probes(verdicts: Sequence[CaseVerdict]) -> list[int]:
    """Return the indices of the failing cases to try forms on first, the most telling first.

    They are just over a tenth of the failing cases, so a form that agrees on none cannot fit.
    """
    failing = [index for index, marked in enumerate(verdicts) if marked.failed]
    failing.sort(key=lambda index: vagueness(verdicts[index]))
    return failing[: len(failing) * (10 - _AGREE_IN_TEN) // 10 + 1]


def vagueness(marked: CaseVerdict) -> int:
    """Rank a failure by how little it tells about its cause, from 0 to 2.

    Few mistakes give the same wrong numbers (0). More give the same built-in kind of failure, such
    as a NaN (1), and many raise the same exception (2).
    """
    if marked.verdict is not Verdict.WA:
        return 2
    return 1 if marked.kind else 0


def fit(
    cases: Sequence[PreparedCase],
    verdicts: Sequence[CaseVerdict],
    form_verdicts: Sequence[CaseVerdict],
    baseline: Sequence[CaseVerdict] | None = None,
) -> float:
    """Return how well a form fits a submission: 1 if exactly, and 0 if it does not fit.

    That is the share of the cases that either fails on which the two agree.

    verdicts: the submission's.
    baseline: a third program's verdicts. If given, the cases that count are instead those on which
        either differs from that program.
    """
    if baseline is None:
        counted = {i for i, ours in enumerate(verdicts) if ours.failed or form_verdicts[i].failed}
    else:
        counted = {
            *differences(cases, verdicts, baseline),
            *differences(cases, form_verdicts, baseline),
        }
    agreed = [verdicts[i] for i in counted if same_outcome(cases[i], verdicts[i], form_verdicts[i])]
    if all(marked.verdict is not Verdict.WA for marked in agreed):
        # One type of exception has many causes. It points to this form only if both raise it on
        # several cases, and both pass nearly all of the others.
        both_pass = len(verdicts) - len(counted)
        others = len(verdicts) - len(agreed)
        if len(agreed) < _FEWEST_EXCEPTIONS or not _is_nearly_all(both_pass, others):
            return 0.0
    return len(agreed) / len(counted) if _is_nearly_all(len(agreed), len(counted)) else 0.0


def best_fitting(fits: Mapping[T, float]) -> list[T]:
    """Return the keys that fit exactly or, if none does, all that fit, the best first."""
    exact = [each for each, share in fits.items() if share == 1]
    return exact or sorted((each for each in fits if fits[each]), key=lambda each: -fits[each])


def differences(
    cases: Sequence[PreparedCase], verdicts: Sequence[CaseVerdict], others: Sequence[CaseVerdict]
) -> list[int]:
    """Return the indices of the cases on which two programs do not agree."""
    rows = enumerate(zip(cases, verdicts, others, strict=True))
    return [index for index, (case, ours, theirs) in rows if not same_outcome(case, ours, theirs)]


def same_outcome(prepared: PreparedCase, marked: CaseVerdict, other: CaseVerdict) -> bool:
    """Say whether two programs agree on a case: both pass, or both fail in the same way."""
    return same_failure(prepared, marked, other) if marked.failed else not other.failed


def _is_nearly_all(part: int, whole: int) -> bool:
    return part > 0 and 10 * part >= _AGREE_IN_TEN * whole


def same_failure(prepared: PreparedCase, marked: CaseVerdict, other: CaseVerdict) -> bool:
    """Say whether both fail with the same values, non-finite places or type of exception."""
    if not marked.failed:
        return False
    if marked.verdict is not other.verdict or marked.signature != other.signature:
        return False
    if marked is other:  # A case remembers its verdicts, so equal replies often share one.
        return True
    if marked.outputs is None and other.outputs is None:
        # Neither result lines up with the expected one. Of such results, only those with a wrong
        # shape have values that are worth comparing.
        if marked.kind != "wrong-shape":
            return True
        return leaves_agree(_same_leaf, plain(marked.actual), plain(other.actual))
    if marked.outputs is None or other.outputs is None:
        return False
    if not prepared.compares_values:
        # The problem has many right answers, so there is only the check's finding to go by.
        finding = marked.kind, marked.named
        return any(finding) and finding == (other.kind, other.named)
    for output, ours, theirs in zip(
        prepared.expectation.outputs, marked.outputs, other.outputs, strict=True
    ):
        same = close(ours, theirs, output.tolerance) if output.tolerance else ours == theirs
        if not np.all(same):
            return False
    return True


def close(ours: Any, theirs: Any, tolerance: Tolerance) -> Any:
    """Say for each value whether the two are within tolerance, or are both not finite."""
    close = np.abs(ours - theirs) <= allowed_error(theirs, tolerance)
    return np.where(np.isfinite(theirs), close, ~np.isfinite(ours))


def _same_leaf(ours: Any, theirs: Any) -> bool:
    """Say whether two arrays or scalars, from results of the wrong shape, are the same."""
    if type(ours) is not type(theirs):
        return False
    if np.shape(ours) != np.shape(theirs):
        return False
    are_floats = np.asarray(ours).dtype.kind == np.asarray(theirs).dtype.kind == "f"
    return bool(np.all(close(ours, theirs, _MISSHAPEN_TOLERANCE) if are_floats else ours == theirs))


def by_checks(cases: Sequence[PreparedCase], verdicts: Sequence[CaseVerdict]) -> str | None:
    """Return the id of the mistake that the checks find in most of the failures, if there is one.

    A built-in id comes first, then lost precision, and then an id from the problem's own check.
    There may be fewer verdicts than cases, if the run was stopped.
    """
    failures = [
        (prepared, marked)
        for prepared, marked in zip(cases, verdicts, strict=False)
        if marked.failed
    ]
    if kind := _majority([_kind(marked) for _, marked in failures]):
        return kind
    named = _majority([marked.named for _, marked in failures])
    if 2 * len(failures) > len(verdicts):
        small = [pair for pair in failures if _has_small_errors(*pair)]
        # Rounding errs in both directions. So if the errors all go one way, and the problem's
        # check has a name for them, that name is the better one.
        if _is_nearly_all(len(small), len(failures)) and not (named and _is_biased(small)):
            return "precision-lost"
    return named


def by_findings(verdicts: Sequence[CaseVerdict]) -> str | None:
    """Return the checks' commonest finding, if they have a finding for most of the failures.

    This is for a problem with many right answers, where a check alone decides.
    """
    failures = [marked for marked in verdicts if marked.failed]
    findings = [marked.kind or marked.named for marked in failures if marked.outputs is not None]
    counts = Counter(filter(None, findings))
    if 2 * counts.total() <= len(failures):
        return None
    commonest, _ = counts.most_common(1)[0]
    return commonest


def _kind(marked: CaseVerdict) -> str | None:
    returns_none = marked.kind == "wrong-type" and " is None, but" in marked.message
    return "none-returned" if returns_none else marked.kind


def _majority(ids: list[str | None]) -> str | None:
    """Return the id that makes up more than half of the list, if there is one."""
    for mistake, count in Counter(filter(None, ids)).items():
        if 2 * count > len(ids):
            return mistake
    return None


def _has_small_errors(prepared: PreparedCase, marked: CaseVerdict) -> bool:
    """Say whether a result is out of tolerance, but by no more than lost precision explains."""
    if marked.outputs is None or marked.error is None or not 1 < marked.error < math.inf:
        return False
    for output, actual in zip(prepared.expectation.outputs, marked.outputs, strict=True):
        if output.tolerance:
            finite = np.isfinite(output.expected)
            scale = np.abs(output.expected[finite]).max(initial=1)
            if np.abs(actual - output.expected)[finite].max(initial=0) > _SMALL_ERROR * scale:
                return False
    return True


def _is_biased(failures: list[tuple[PreparedCase, CaseVerdict]]) -> bool:
    """Say whether the wrong values are mostly too large in magnitude, or mostly too small."""
    total_bias = count = 0.0
    for prepared, marked in failures:
        for output, actual in zip(prepared.expectation.outputs, marked.outputs or (), strict=True):
            if output.tolerance:
                wrong = output.errors(actual) > 1
                signs = np.sign((actual - output.expected) * output.expected)[wrong]
                if signs.size:
                    total_bias += signs.mean()
                    count += 1
    return abs(total_bias) > _LEAST_BIAS * count
