"""Run the problem's own check, from its `rules.py`."""

from collections.abc import Callable
from functools import partial

from grader.grading.checks import Check, CheckContext, Finding, Outputs
from grader.model.errors import PackError
from grader.model.values import plain
from grader.pack.problem import Problem
from grader.pack.rules import Objection
from grader.runner.calls import Returned

ORDER = 40
EXPLANATIONS: dict[str, str] = {}
_UNFIT = "The result is so far from a right one that the problem's check could not assess it."


def prepare(context: CheckContext) -> Check | None:
    rules = context.rules
    if not rules.has_check:
        return None
    given, expected = rules.as_given(context.case.input), plain(context.case.expected)

    def check(returned: Returned, _: Outputs) -> Finding | None:
        run_check = partial(rules.check, context.case.group, given, expected, plain(returned.value))
        return finding_of(context.problem, run_check)

    return check


def finding_of(problem: Problem, run_check: Callable[[], Objection | None]) -> Finding | None:
    """Call one of the problem's own checks, and return its objection or its crash as a finding."""
    try:
        found = run_check()
    except PackError as fault:
        # If the values are not compared either, nothing shows them to be right, so the case fails.
        return Finding("" if problem.compares_values else _UNFIT, fault=fault.with_traceback(None))
    if found is None:
        return None
    mistake, message = found
    return Finding(message or "The problem's own check failed.", named=mistake)
