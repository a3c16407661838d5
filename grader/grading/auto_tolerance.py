"""Measure the tolerances of a problem that has `tolerance = "auto"`.

The expected result, or *truth*, is the reference's in float64. The right solutions are then run in
the declared dtype, such as float32, to see how far rounding takes them from it. Each output of each
case is allowed a multiple of the worst such error. docs/modules.md quotes the constants below.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.grading.compare import Expectation, Mismatch
from grader.model.values import Array, Path, Value, format_path, mapped, size
from grader.model.variations import rescaled

# The tolerance is at least each of these three. Smaller values would fail right answers that round
# differently from the pack's solutions, and larger ones would pass small mistakes.
_MARGIN = 12  # times the worst error of a right solution
_FLOOR = 24  # machine epsilons of the output's largest value
_LEAST_TOLERANCE = float(
    np.finfo(np.float32).tiny
)  # Some kernels round anything below this to zero.

# A solution in `accepted/` can widen the tolerance only to the larger of these two. So a wrong file
# that was put there by mistake fails, and does not widen the tolerance until it passes.
_MOST_TIMES_THE_REFERENCE = 64  # times the reference's own error
_MOST_EPSILONS = 1e4  # machine epsilons of the output's largest value

# A small case has so few roundings that all may be lucky. So it is also measured on *neighbours*:
# copies whose inputs are scaled very slightly up or down. Each costs a call of every solution.
_LARGEST_NUDGED = 2000  # the most items in the input of a case that gets neighbours
_NUDGES = (-1409, -757, -311, -97, 59, 433, 887, 1571)  # relative changes, in machine epsilons
# The unit of a nudge is capped, since float16's epsilon would make it large enough to flip signs.
_LARGEST_NUDGE_UNIT = 1e-5

Trials = Sequence[tuple[int, Expectation]]  # a case's index, and the truth for it or a neighbour
_Errors = defaultdict[tuple[int, Path], float]  # by the case's index and the output's path


def widened(value: Any) -> Any:
    """Return the value with each of its float arrays converted to float64."""
    return _map_float_arrays(value, lambda data: data.astype(np.float64))


def neighbours(inputs: dict[str, Value], epsilon: float) -> list[dict[str, Value]]:
    """Return nearby inputs that round differently, but keep the same ties, zeros and signs.

    A large input gets none.
    """

    def nudged(steps: int) -> Any:
        return _map_float_arrays(
            inputs, partial(rescaled, step=steps * min(epsilon, _LARGEST_NUDGE_UNIT))
        )

    with np.errstate(all="ignore"):
        return [nudged(steps) for steps in _NUDGES] if size(inputs) <= _LARGEST_NUDGED else []


def tolerances(
    trials: Trials, results: Sequence[Sequence[Value]], epsilon: float
) -> dict[int, dict[str, float]]:
    """Return the absolute error to allow, by the case's index and then by the output's name.

    Outputs that declare a tolerance of their own are left out.

    trials: each case must come before its neighbours.
    results: for each right solution, its result on each trial. The reference comes first.
    epsilon: the machine epsilon of the problem's least precise dtype.
    """
    of_reference, of_others = _worst_errors(trials, results[:1]), _worst_errors(trials, results[1:])
    found: dict[int, dict[str, float]] = {}
    for index, truth in trials:
        if index in found:
            continue
        outputs = [each for each in truth.outputs if each.tolerance and each.tolerance.is_auto]
        scales = {output.path: _largest_magnitude(output.expected) for output in outputs}
        largest = max(scales.values(), default=0)
        found[index] = {}
        for path, scale in scales.items():
            # An output that is all but zero, as after cancellation, takes the largest one's scale.
            has_own_scale = scale > epsilon**2 * largest
            unit = epsilon * (scale if has_own_scale else largest or 1)
            reference_error = of_reference[index, path]
            ceiling = max(_MOST_EPSILONS * unit, _MOST_TIMES_THE_REFERENCE * reference_error)
            for_others = min(_MARGIN * of_others[index, path], ceiling)
            allowed = max(_FLOOR * unit, _MARGIN * reference_error, for_others, _LEAST_TOLERANCE)
            found[index][format_path(path)] = float(f"{allowed:.2g}")
    return found


def _worst_errors(trials: Trials, results: Sequence[Sequence[Value]]) -> _Errors:
    """Return the largest absolute error of any of these solutions, on each case's outputs."""
    worst: _Errors = defaultdict(float)
    every_result = chain.from_iterable(zip(trials, each, strict=False) for each in results)
    for (index, truth), result in every_result:
        try:
            pairs = zip(truth.outputs, truth.align(result), strict=True)
        except Mismatch:  # `grade verify` reports a solution whose result has the wrong form.
            continue
        for output, actual in pairs:
            if output.tolerance:
                with np.errstate(all="ignore"):
                    error = _largest_magnitude(np.asarray(actual - output.expected))
                worst[index, output.path] = max(error, worst[index, output.path])
    return worst


def _largest_magnitude(numbers: NDArray[Any]) -> float:
    return float(np.abs(numbers[np.isfinite(numbers)]).max(initial=0))


def _map_float_arrays(value: Any, change: Callable[[NDArray[Any]], Any]) -> Any:
    def changed(item: Value) -> Value:
        if not isinstance(item, Array) or item.data is None or item.data.dtype.kind != "f":
            return item
        data = np.asarray(change(item.data))
        return replace(item, dtype=data.dtype.name, data=data)

    return mapped(changed, value)
