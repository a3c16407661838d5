"""Recognise a result whose values are right, but through which no gradient flows back.

The check of values would fail it too. This one runs first, to give a more useful message.
"""

from grader.grading.checks import Check, CheckContext, Finding, Outputs
from grader.runner.calls import Returned

ORDER = 15
_KIND = "detached"
EXPLANATIONS = {
    _KIND: "The values are right, but autograd cannot follow them back. Look for detach(), .data, "
    "item(), no_grad, a trip through NumPy, or a new tensor made from another's values.",
}


def prepare(context: CheckContext) -> Check | None:
    call, expected = context.problem.call, context.expectation.outputs
    if not call or not call.has_gradients or not context.problem.compares_values:
        return None

    def check(_: Returned, outputs: Outputs) -> Finding | None:
        pairs = list(zip(expected, outputs, strict=True))
        # A gradient's path is ("grads", name), and the gradients are the last of the outputs.
        gradients = [(output, actual) for output, actual in pairs if output.path[0] == "grads"]
        lost = [
            output
            for output, actual in gradients
            if not actual.any() and output.largest_error(actual) > 1
        ]
        if not lost:
            return None
        values = pairs[: -len(gradients)]
        if any(output.largest_error(actual) > 1 for output, actual in values):
            return None
        message = f"The result is right, but no gradient flows from it to {lost[0].path[1]}."
        if not any(actual.any() for _, actual in gradients):
            message = "The result is right, but it is detached: no gradient flows back from it."
        return Finding(message, _KIND)

    return check
