"""All the results that a random answer gave for one case, taken together."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from grader.grading.checks import Check, CheckContext, Finding, Outputs
from grader.grading.checks.own import finding_of
from grader.model.values import plain
from grader.runner.calls import Draws, Returned

ORDER = 50
_KIND = "not-random"
EXPLANATIONS = {
    _KIND: "Every call gives the same result, where each should draw afresh. Look for a seed that "
    "is set inside the function, a generator that is made there with a fixed seed, a draw that is "
    "kept for later calls, or no draw at all.",
}


def varies(draws: Draws | None) -> bool:
    """Whether the reference's draws prove that a right answer does not repeat itself.

    Say that no result fills over an eighth of its n >= 32 draws, while n further draws are all
    alike. The chance of both is at most max p^(n-1) P(Binomial(n, p) <= n/8), under 1e-14.
    """
    order = draws.order if draws else ()
    return len(order) >= 32 and 8 * max(Counter(order).values()) <= len(order)


def prepare(context: CheckContext) -> Check | None:
    problem, rules, case = context.problem, context.rules, context.case
    if not problem.random:
        return None
    given, expected = rules.as_given(case.input), plain(case.expected)

    def check(returned: Returned, _: Outputs) -> Finding | None:
        if not (draws := returned.draws):
            return None
        results = [plain(each.value) for each in draws.distinct]
        if problem.free_sizes:
            together = [results[index] for index in draws.order]
        else:
            together = _stacked(results, draws.order)
        found = finding_of(problem, partial(rules.check_draws, given, expected, together))
        if len(results) == 1 < len(draws.order) and (case.varies or (found and found.message)):
            return Finding(f"All {len(draws.order)} calls gave the same result.", _KIND)
        return found

    return check


def _stacked(results: list[Any], order: list[int]) -> Any:
    """Like one result, with a first axis that runs over the draws."""
    first = results[0]
    if isinstance(first, dict):
        return {key: _stacked([each[key] for each in results], order) for key in first}
    if isinstance(first, list | tuple):
        return type(first)(_stacked(list(part), order) for part in zip(*results, strict=True))
    return None if first is None else np.array(results)[order]
