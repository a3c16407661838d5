"""`tolerance = "auto"`: how far from the float64 truth an honest float32 answer may lie.

Each output of each case is allowed a multiple of the worst error that a right solution makes on
it, and never less than some roundings of its largest value.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.grading.compare import Expectation, Mismatch
from grader.model.values import Array, Path, Value, mapped, size, spell
from grader.model.variations import rescaled

_MARGIN = 12  # times the worst honest error
_FLOOR = 24  # machine epsilons of the largest value
_SMALLEST = float(np.finfo(np.float32).tiny)  # below this, some kernels give zero
# So that a wrong file among the accepted ones fails, and does not widen the tolerance to fit.
_MOST_TIMES_THE_REFERENCE = 64
_MOST_OF_SCALE = 1e4  # machine epsilons of the largest value

# A few roundings may all be lucky, so a small case is also tried a hair larger or smaller.
_SMALL = 2000  # numbers
_NUDGES = (-1409, -757, -311, -97, 59, 433, 887, 1571)  # in machine epsilons

Trials = Sequence[tuple[int, Expectation]]  # a case's number, and the truth for it or a neighbour
_Errors = defaultdict[tuple[int, Path], float]


def widened(value: Any) -> Any:
    return _each_float(value, lambda data: data.astype(np.float64))


def neighbours(inputs: dict[str, Value], epsilon: float) -> list[dict[str, Value]]:
    """Inputs that round differently, with the same ties, zeros and signs."""

    def nudged(steps: int) -> Any:
        return _each_float(inputs, partial(rescaled, step=steps * min(epsilon, 1e-5)))

    with np.errstate(all="ignore"):
        return [nudged(steps) for steps in _NUDGES] if size(inputs) <= _SMALL else []


def tolerances(
    trials: Trials, results: Sequence[Sequence[Value]], epsilon: float
) -> dict[int, dict[str, float]]:
    """For each case, the absolute error allowed in each output that has no tolerance of its own.

    A case comes before its neighbours. `results` has each right solution's, the reference's first.
    """
    of_reference, of_others = _worst_errors(trials, results[:1]), _worst_errors(trials, results[1:])
    found: dict[int, dict[str, float]] = {}
    for index, truth in trials:
        if index in found:
            continue
        outputs = [each for each in truth.outputs if each.tolerance and each.tolerance.is_auto]
        scales = {output.path: _largest(output.expected) for output in outputs}
        largest = max(scales.values(), default=0)
        found[index] = {}
        for path, scale in scales.items():
            # What is zero, as by cancellation, has no scale of its own.
            unit = epsilon * (scale if scale > epsilon**2 * largest else largest or 1)
            own = of_reference[index, path]
            most = max(_MOST_OF_SCALE * unit, _MOST_TIMES_THE_REFERENCE * own)
            others = min(_MARGIN * of_others[index, path], most)
            allowed = max(_FLOOR * unit, _MARGIN * own, others, _SMALLEST)
            found[index][spell(path)] = float(f"{allowed:.2g}")
    return found


def _worst_errors(trials: Trials, results: Sequence[Sequence[Value]]) -> _Errors:
    worst: _Errors = defaultdict(float)
    for (index, truth), result in (p for each in results for p in zip(trials, each, strict=False)):
        try:
            pairs = zip(truth.outputs, truth.align(result), strict=True)
        except Mismatch:  # `verify` reports it
            continue
        for output, actual in pairs:
            if output.tolerance:
                with np.errstate(all="ignore"):
                    error = _largest(np.asarray(actual - output.expected))
                worst[index, output.path] = max(error, worst[index, output.path])
    return worst


def _largest(numbers: NDArray[Any]) -> float:
    return float(np.abs(numbers[np.isfinite(numbers)]).max(initial=0))


def _each_float(value: Any, change: Callable[[NDArray[Any]], Any]) -> Any:
    def changed(item: Value) -> Value:
        if not isinstance(item, Array) or item.data is None or item.data.dtype.kind != "f":
            return item
        data = np.asarray(change(item.data))
        return replace(item, dtype=data.dtype.name, data=data)

    return mapped(changed, value)
