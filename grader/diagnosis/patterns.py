"""Recognises patterns: mistakes that any problem can name, with no wrong solution from its author.

In a pattern, an output (one array or scalar of the result) is the same simple function of the
expected value, or of an argument, on every case. Each pattern has a function here, which is given
one output as it was seen on all the cases. If the pattern holds, the function returns the rest of a
sentence about that output. Otherwise it returns None.
"""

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
from grader.model.values import Array, Path, format_path, part_at, plain

# A factor is believed only if it holds for this many distinct expected values. Any two numbers
# differ by some factor, so with fewer it could be chance.
_FEWEST_VALUES = 3
_VALUES_PER_CASE = 100  # that are looked at to count the distinct ones, to keep that quick
# A constant factor must be further from 1 than this. A nearer one more likely comes from an added
# epsilon.
_NEARLY_ONE = 0.01
_MOST_NAMED = 3  # outputs that one message mentions


@dataclass(frozen=True, slots=True)
class _Observation:
    """One output of the submission, on one case."""

    prepared: PreparedCase
    output: ExpectedOutput
    actual: NDArray[Any]

    def is_expected(self, values: NDArray[Any]) -> bool:
        """Say whether these values would be right for this output."""
        values = np.asarray(values)
        is_shaped = values.shape == self.output.expected.shape
        return is_shaped and self.output.largest_error(values) <= 1

    def is_right(self) -> bool:
        return self.is_expected(self.actual)

    def sizes(self) -> dict[str, int]:
        """Return the sizes of the case's arguments, each under the words for it in a message."""
        sizes: dict[str, int] = {}
        for name, value in self.prepared.case.input.items():
            if isinstance(value, Array):
                sizes |= {f"`{name}.shape[{axis}]`": n for axis, n in enumerate(value.shape)}
                sizes[f"the number of values in `{name}`"] = math.prod(value.shape)
            elif isinstance(value, list):
                sizes[f"`len({name})`"] = len(value)
        return sizes


def diagnose(cases: Sequence[PreparedCase], verdicts: Sequence[CaseVerdict]) -> Diagnosis | None:
    """Return the first pattern that holds for every output that is ever wrong, if any does."""
    if any(marked.outputs is None and marked.kind != "wrong-shape" for marked in verdicts):
        return None
    parts: defaultdict[Path, list[_Observation]] = defaultdict(list)
    for prepared, marked in zip(cases, verdicts, strict=True):
        result = plain(marked.actual)
        for output in prepared.expectation.outputs:
            if (actual := _part(result, output.path)) is None:
                return None
            parts[output.path].append(_Observation(prepared, output, actual))
    wrong = {path: seen for path, seen in parts.items() if not all(s.is_right() for s in seen)}
    # The message may mention only those outputs that are wrong on a shown case.
    shown = [path for path, seen in wrong.items() if any(map(_is_shown_wrong, seen))]
    if not shown:
        return None
    for mistake, (describe, advice) in _PATTERNS.items():
        if all(describe(seen) for seen in wrong.values()):
            sentences = [
                f"{_subject(path)} {describe(wrong[path])}." for path in shown[:_MOST_NAMED]
            ]
            return Diagnosis(mistake, " ".join([*sentences, advice]))
    return None


def _part(result: Any, path: Path) -> NDArray[Any] | None:
    """Return the part of a result at this path as an array, or None if there is no such value."""
    result = part_at(result, path)
    return np.asarray(result) if isinstance(result, np.ndarray | int | float | str) else None


def _is_shown_wrong(one: _Observation) -> bool:
    return not one.prepared.hidden and not one.is_right()


def _subject(path: Path) -> str:
    return f"`{format_path(path)}`" if path else "The result"


def _input_returned(seen: list[_Observation]) -> str | None:
    for name in seen[0].prepared.case.input:
        given = (plain(each.prepared.case.input.get(name)) for each in seen)
        if all(
            isinstance(value, np.ndarray) and np.array_equal(each.actual, value)
            for each, value in zip(seen, given, strict=True)
        ):
            return f"is the argument `{name}`, just as it came in"
    return None


def _transposed(seen: list[_Observation]) -> str | None:
    if all(each.actual.ndim > 1 for each in seen):
        for first, second in ((-2, -1), (0, 1), (1, 2), (0, -1)):
            if all(
                each.actual.ndim > second and each.is_expected(each.actual.swapaxes(first, second))
                for each in seen
            ):
                return "has the right values, with two axes swapped"
    return None


def _is_scaled(seen: list[_Observation], factor: Callable[[_Observation], float]) -> bool:
    """Say whether the output is always the expected one times `factor`, on enough values."""
    if not all(
        _is_comparable(each) and each.is_expected(each.actual / factor(each)) for each in seen
    ):
        return False
    values = np.concatenate([each.output.expected.ravel()[:_VALUES_PER_CASE] for each in seen])
    return len(np.unique(values)) >= _FEWEST_VALUES


def _is_comparable(one: _Observation) -> bool:
    """Say whether the output is numeric, and has the expected shape."""
    return one.actual.dtype.kind in "iuf" and one.actual.shape == one.output.expected.shape


def _negated(seen: list[_Observation]) -> str | None:
    return "has the right size and the wrong sign" if _is_scaled(seen, lambda _: -1) else None


def _constant_factor(seen: list[_Observation]) -> str | None:
    # The factor is measured at the largest expected value, where rounding matters least. Only
    # shown cases are used for that, since the message quotes it.
    largest, factor = 0.0, 0.0
    for each in seen:
        if not each.prepared.hidden and _is_comparable(each) and each.actual.size:
            expected = each.output.expected.astype(np.float64)
            at = np.where(np.isfinite(expected), np.abs(expected), 0).argmax()
            if largest < abs(expected.flat[at]) < math.inf:
                largest = abs(expected.flat[at])
                factor = each.actual.flat[at] / expected.flat[at]
    if factor and abs(factor - 1) > _NEARLY_ONE and _is_scaled(seen, lambda _: factor):
        return f"is always {factor:.4g} times what it should be"
    return None


def _size_factor(seen: list[_Observation]) -> str | None:
    for size in seen[0].sizes():
        for power, words in ((1, "too large"), (-1, "too small")):
            if _is_scaled_by_size(seen, size, power):
                return f"is {words} by a factor of {size}"
    return None


def _is_scaled_by_size(seen: list[_Observation], size: str, power: int) -> bool:
    """Say whether the factor is this size to this power.

    The size must vary between the cases, or it could not be told from a constant.
    """
    varies = len({each.sizes().get(size) for each in seen}) > 1
    return varies and _is_scaled(seen, lambda each: (each.sizes().get(size) or 1) ** power)


# For each mistake's id, the function that recognises it and its advice. The first match wins.
_PATTERNS: dict[str, tuple[Callable[[list[_Observation]], str | None], str]] = {
    "input-returned": (_input_returned, "Check that what you compute is what you return."),
    "result-negated": (_negated, "Look for a lost minus, or a subtraction the wrong way round."),
    "result-transposed": (_transposed, "Check which axis the statement puts first."),
    "constant-factor": (_constant_factor, "Look for a constant that is missing or extra."),
    "size-factor": (_size_factor, "Look for a sum in place of a mean, or the other way round."),
}
