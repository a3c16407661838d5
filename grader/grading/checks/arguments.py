"""Check that the call left its arguments as they were."""

from grader.grading.checks import Check, CheckContext, Finding, Outputs
from grader.runner.calls import Returned

ORDER = 30
_KIND = "inputs-changed"
EXPLANATIONS = {
    _KIND: "The function changed an argument in place. This problem needs the caller's values left "
    "as they were.",
}


def prepare(context: CheckContext) -> Check | None:
    arguments = context.problem.arguments

    def check(returned: Returned, _: Outputs) -> Finding | None:
        if returned.changed is None:
            return None
        # The position comes from the child, so it cannot be trusted to be in range.
        name = arguments[returned.changed % len(arguments)].name
        message = f"The call changed its argument {name}, which it must leave alone."
        return Finding(message, _KIND, signature=_KIND)

    return check if arguments and not context.problem.may_change_inputs else None
