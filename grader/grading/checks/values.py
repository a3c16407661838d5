"""Check that each value is within the tolerance of the expected one."""

import math

import numpy as np

from grader.grading.checks import Check, CheckContext, Finding, Outputs
from grader.runner.calls import Returned

ORDER = 20
EXPLANATIONS = {
    "not-finite": "A result holds NaN or an infinity where a number is expected. Look for an "
    "exponential that overflows, a logarithm of zero, or zero divided by zero.",
}


def prepare(context: CheckContext) -> Check | None:
    if not context.problem.compares_values:
        return None
    expected = context.expectation.outputs

    def check(_: Returned, outputs: Outputs) -> Finding:
        finding, largest = Finding(), 0.0
        for output, actual in zip(expected, outputs, strict=True):
            error = output.largest_error(actual)
            if error > 1 and not finding.message:
                finding.message = output.describe(actual)
            # A stray NaN or infinity makes the error infinite, so only then is one looked for.
            is_suspect = error == math.inf and output.tolerance
            if is_suspect and (np.isfinite(output.expected) & ~np.isfinite(actual)).any():
                finding.kind = "not-finite"
            largest = max(largest, error)
        finding.error = largest
        return finding

    return check
