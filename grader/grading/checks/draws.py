"""Check all the results that a random answer gave for one case, taken together."""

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
# The bound in the docstring of `varies` rests on these two, and must be worked out again for
# others.
_FEWEST_DRAWS = 32
_RARITY = 8  # No result may make up more than one draw in this many.


def varies(draws: Draws | None) -> bool:
    """Say whether the reference's draws vary so much that a constant answer must be wrong.

    They do if there are n >= 32 of them, and no result makes up over an eighth. A right answer is
    then failed unfairly only if its own n draws are all alike. The chance of both events is at most
    the maximum over p of p^(n-1) P(Binomial(n, p) <= n/8), which is under 1e-14.
    """
    order = draws.order if draws else ()
    return len(order) >= _FEWEST_DRAWS and _RARITY * max(Counter(order).values()) <= len(order)


def prepare(context: CheckContext) -> Check | None:
    problem, rules, case = context.problem, context.rules, context.case
    if not problem.random:
        return None
    given, expected = rules.as_given(case.input), plain(case.expected)

    def check(returned: Returned, _: Outputs) -> Finding | None:
        if not (draws := returned.draws):
            return None
        results = [plain(each.value) for each in draws.distinct]
        if problem.free_sizes:  # The results may differ in shape, so they cannot be stacked.
            together = [results[index] for index in draws.order]
        else:
            together = _stacked(results, draws.order)
        found = finding_of(problem, partial(rules.check_draws, given, expected, together))
        is_constant = len(results) == 1 and len(draws.order) > 1
        if is_constant and (case.varies or (found and found.message)):
            return Finding(f"All {len(draws.order)} calls gave the same result.", _KIND)
        return found

    return check


def _stacked(results: list[Any], order: list[int]) -> Any:
    """Return the draws in the form of one result, whose arrays have a first axis over the draws.

    results: the distinct results.
    order: for each draw, the index of its result.
    """
    first = results[0]
    if isinstance(first, dict):
        return {key: _stacked([each[key] for each in results], order) for key in first}
    if isinstance(first, list | tuple):
        return type(first)(_stacked(list(part), order) for part in zip(*results, strict=True))
    return None if first is None else np.array(results)[order]
