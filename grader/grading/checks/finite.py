"""Reject an unexpected NaN or infinity, where the problem's own check alone decides.

Every comparison with NaN is false, so a check such as `if error > limit` would let it pass.
"""

import numpy as np

from grader.grading.checks import Check, CheckContext, Finding, Outputs
from grader.runner.calls import Returned

ORDER = 21
EXPLANATIONS: dict[str, str] = {}  # `values.py` explains "not-finite".


def prepare(context: CheckContext) -> Check | None:
    if context.problem.compares_values:
        return None
    expected = [output.expected for output in context.expectation.outputs]
    unexpected = [test for test in (np.isnan, np.isinf) if not _holds(test, expected)]

    def check(_: Returned, outputs: Outputs) -> Finding | None:
        if not any(_holds(test, outputs) for test in unexpected):
            return None
        return Finding("The result holds NaN or an infinity.", "not-finite")

    return check


def _holds(test: np.ufunc, outputs: Outputs) -> bool:
    """Say whether `test`, such as `np.isnan`, is true of any float in the outputs."""
    return any(each.dtype.kind == "f" and test(each).any() for each in outputs)
