"""Where a check alone decides, NaN must not pass because each comparison with it is false."""

import numpy as np

from grader.grading.checks import Check, CheckContext, Finding, Outputs
from grader.runner.calls import Returned

ORDER = 21
EXPLANATIONS: dict[str, str] = {}  # `values` has the words


def prepare(context: CheckContext) -> Check | None:
    if context.problem.compares_values:
        return None
    expected = [output.expected for output in context.expectation.outputs]
    strays = [test for test in (np.isnan, np.isinf) if not _holds(test, expected)]

    def check(_: Returned, outputs: Outputs) -> Finding | None:
        if not any(_holds(test, outputs) for test in strays):
            return None
        return Finding("The result holds NaN or an infinity.", "not-finite")

    return check


def _holds(test: np.ufunc, outputs: Outputs) -> bool:
    return any(each.dtype.kind == "f" and test(each).any() for each in outputs)
