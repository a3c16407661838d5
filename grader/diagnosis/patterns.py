"""Mistakes that need no author: on every case, the result is a simple function of a known one."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.grading.compare import ExpectedOutput
from grader.grading.marking import CaseVerdict, PreparedCase
from grader.model.report import Diagnosis
from grader.model.values import Array, Path, part_at, plain, spell

_FEWEST_VALUES = 3  # distinct ones. Any two numbers differ by some factor
_NEARLY_ONE = 0.01  # a factor that is nearer is more likely an epsilon
_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class _Seen:
    """One part of the result, on one case."""

    prepared: PreparedCase
    output: ExpectedOutput
    actual: NDArray[Any]

    def is_expected(self, values: NDArray[Any]) -> bool:
        values = np.asarray(values)
        is_shaped = values.shape == self.output.expected.shape
        return is_shaped and self.output.largest_error(values) <= 1

    def sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for name, value in self.prepared.case.input.items():
            if isinstance(value, Array):
                sizes |= {f"`{name}.shape[{axis}]`": n for axis, n in enumerate(value.shape)}
                sizes[f"the number of values in `{name}`"] = math.prod(value.shape)
            elif isinstance(value, list):
                sizes[f"`len({name})`"] = len(value)
        return sizes


def name(cases: Sequence[PreparedCase], marks: Sequence[CaseVerdict]) -> Diagnosis | None:
    """Every part of the result that is ever wrong must be wrong in the one way."""
    if any(mark.outputs is None and mark.kind != "wrong-shape" for mark in marks):
        return None
    parts: defaultdict[Path, list[_Seen]] = defaultdict(list)
    for prepared, mark in zip(cases, marks, strict=True):
        result = plain(mark.actual)
        for output in prepared.expectation.outputs:
            if (actual := _part(result, output.path)) is None:
                return None
            parts[output.path].append(_Seen(prepared, output, actual))
    wrong = {
        path: seen for path, seen in parts.items() if not all(s.is_expected(s.actual) for s in seen)
    }
    # A message may tell only of what a shown case bears out.
    shown = [path for path, seen in wrong.items() if any(map(_is_shown_wrong, seen))]
    if not shown:
        return None
    for mistake, (describe, advice) in _RESEMBLANCES.items():
        if all(describe(seen) for seen in wrong.values()):
            told = [f"{_subject(path)} {describe(wrong[path])}." for path in shown[:_MOST_NAMED]]
            return Diagnosis(mistake, " ".join([*told, advice]))
    return None


def _part(result: Any, path: Path) -> NDArray[Any] | None:
    result = part_at(result, path)
    return np.asarray(result) if isinstance(result, np.ndarray | int | float | str) else None


def _is_shown_wrong(seen: _Seen) -> bool:
    return not seen.prepared.hidden and not seen.is_expected(seen.actual)


def _subject(path: Path) -> str:
    return f"`{spell(path)}`" if path else "The result"


def _input_returned(seen: list[_Seen]) -> str | None:
    for name in seen[0].prepared.case.input:
        given = (plain(each.prepared.case.input.get(name)) for each in seen)
        if all(
            isinstance(value, np.ndarray) and np.array_equal(each.actual, value)
            for each, value in zip(seen, given, strict=True)
        ):
            return f"is the argument `{name}`, just as it came in"
    return None


def _transposed(seen: list[_Seen]) -> str | None:
    if all(each.actual.ndim > 1 for each in seen):
        for first, second in ((-2, -1), (0, 1), (1, 2), (0, -1)):
            if all(
                each.actual.ndim > second and each.is_expected(each.actual.swapaxes(first, second))
                for each in seen
            ):
                return "has the right values, with two axes swapped"
    return None


def _is_scaled(seen: list[_Seen], factor: Callable[[_Seen], float]) -> bool:
    if not all(_is_number(each) and each.is_expected(each.actual / factor(each)) for each in seen):
        return False
    values = np.concatenate([each.output.expected.ravel()[:100] for each in seen])
    return len(np.unique(values)) >= _FEWEST_VALUES


def _is_number(seen: _Seen) -> bool:
    return seen.actual.dtype.kind in "iuf" and seen.actual.shape == seen.output.expected.shape


def _negated(seen: list[_Seen]) -> str | None:
    return "has the right size and the wrong sign" if _is_scaled(seen, lambda _: -1) else None


def _constant_factor(seen: list[_Seen]) -> str | None:
    largest, factor = 0.0, 0.0
    for each in seen:
        if not each.prepared.hidden and _is_number(each) and each.actual.size:
            expected = each.output.expected.astype(np.float64)
            at = np.where(np.isfinite(expected), np.abs(expected), 0).argmax()
            if largest < abs(expected.flat[at]) < math.inf:
                largest, factor = abs(expected.flat[at]), each.actual.flat[at] / expected.flat[at]
    if factor and abs(factor - 1) > _NEARLY_ONE and _is_scaled(seen, lambda _: factor):
        return f"is always {factor:.4g} times what it should be"
    return None


def _size_factor(seen: list[_Seen]) -> str | None:
    for size in seen[0].sizes():
        for power, words in ((1, "too large"), (-1, "too small")):
            if _is_scaled_by_size(seen, size, power):
                return f"is {words} by a factor of {size}"
    return None


def _is_scaled_by_size(seen: list[_Seen], size: str, power: int) -> bool:
    varies = len({each.sizes().get(size) for each in seen}) > 1
    return varies and _is_scaled(seen, lambda each: (each.sizes().get(size) or 1) ** power)


_RESEMBLANCES: dict[str, tuple[Callable[[list[_Seen]], str | None], str]] = {
    "input-returned": (_input_returned, "Check that what you compute is what you return."),
    "result-negated": (_negated, "Look for a lost minus, or a subtraction the wrong way round."),
    "result-transposed": (_transposed, "Check which axis the statement puts first."),
    "constant-factor": (_constant_factor, "Look for a constant that is missing or extra."),
    "size-factor": (_size_factor, "Look for a sum in place of a mean, or the other way round."),
}
