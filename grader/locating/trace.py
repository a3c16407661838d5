"""The values that one run computed, as the judge reads them from a child."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from grader.model.report import Location
from grader.runner import wire
from grader.runner.calls import garbled_if_bad, place_in

_LONGEST_LINE = 400  # in characters
_LONGEST_NAME = 60
# A submission can forge its trace, so these bound the judge's work on one.
_MOST_VALUES = 6000
_MOST_SOURCES = 100  # of one value
_MOST_AXES = 32
# Two numbers match if they differ by less than the tolerance times the sum of their own size and
# this share of their array's largest. The share allows for entries in which larger terms cancelled.
_SHARE_OF_LARGEST = 0.01
_LEAST_TOLERANCES = {"float16": 2e-3, "float32": 2e-6, "float64": 1e-9}


class Statement(NamedTuple):
    """A statement of the code that ran. `place` holds its first line, and no message."""

    place: Location
    is_return: bool


@dataclass(frozen=True, eq=False)
class TracedValue:
    """An array or a number that a statement assigned, changed, passed on or returned.

    name: its name in the code, or "" if it has none.
    shape: None for a plain number.
    numbers: its entries, flattened. It has none if it was too large to send.
    sources: the earlier values that the statement read.
    """

    statement: Statement
    name: str
    shape: tuple[int, ...] | None
    dtype: str
    numbers: NDArray[np.float64]
    sources: Sequence["TracedValue"]

    @property
    def is_float(self) -> bool:
        return self.dtype.startswith("float")


@dataclass(frozen=True)
class Trace:
    """What one run computed, in order.

    last: the statement that ran last, or None if the traced files raised an exception.
    raised_in: the statement that raised an exception, if one of those recorded did.
    reading: the values that this statement had read by then.
    """

    values: Sequence[TracedValue]
    last: Statement | None
    raised_in: Statement | None
    reading: Sequence[TracedValue]

    @classmethod
    def of(cls, header: dict[str, Any], payload: memoryview) -> Self:
        """Read a child's reply, which a submission may have forged. Raises `Stopped`."""
        with garbled_if_bad():
            statements = [
                Statement(
                    Location(*place_in(file, line), "", wire.clipped(code, _LONGEST_LINE)),
                    bool(end),
                )
                for file, line, code, end in header["statements"]
            ]
            numbers, values = np.frombuffer(payload, np.float64), list[TracedValue]()
            for statement, name, shape, dtype, count, sources in header["values"][:_MOST_VALUES]:
                if not 0 <= count <= len(numbers):
                    raise wire.BadFrame
                own, numbers = numbers[:count], numbers[count:]
                shape = None if shape is None else tuple(map(int, shape[:_MOST_AXES]))
                name, dtype = wire.clipped(name, _LONGEST_NAME), wire.clipped(dtype, _LONGEST_NAME)
                earlier = [values[row] for row in sources[-_MOST_SOURCES:]]
                values.append(TracedValue(statements[statement], name, shape, dtype, own, earlier))
            last = None if header["last"] is None else statements[header["last"]]
            raised_in, reading = None, []
            if header["raised_at"]:
                last = None
                file, cell, line = place_in(*header["raised_at"])
                # The statement that holds a line is the last to start at or before it.
                before = [
                    (each.place.line, number)
                    for number, each in enumerate(statements)
                    if (each.place.file, each.place.cell) == (file, cell)
                    and each.place.line <= line
                ]
                if before:
                    _, number = max(before)
                    raised_in = statements[number]
                    reading = [values[row] for row in dict(header["reading"]).get(str(number), ())]
            return cls(values, last, raised_in, reading)


class KnownValues:
    """Every number and shape that occurs in some programs' runs on one case.

    The numbers are pooled, without their signs. So a value is found among them whatever its shape
    and order, and even if it is computed a piece at a time.

    tolerance: the relative error that the problem allows.
    """

    def __init__(self, arrays: Iterable[NDArray[Any]], tolerance: float) -> None:
        arrays = list(arrays)
        self.shapes = {array.shape for array in arrays}
        pooled = np.abs(np.concatenate([[0.0], *(array.ravel() for array in arrays)]))
        self._has_nan = bool(np.isnan(pooled).any())
        self._numbers = np.unique(np.append(pooled[~np.isnan(pooled)], 0))
        self._tolerance = tolerance
        self._answers: WeakKeyDictionary[TracedValue, bool] = WeakKeyDictionary()

    def has(self, value: TracedValue) -> bool:
        """Say whether every number of the value is known."""
        if value not in self._answers:
            self._answers[value] = self._has_every_number(value)
        return self._answers[value]

    def _has_every_number(self, value: TracedValue) -> bool:
        numbers = np.abs(value.numbers)
        if np.isnan(numbers).any() and not self._has_nan:
            return False
        if np.isinf(numbers).any() and self._numbers[-1] < math.inf:
            return False
        numbers = numbers[np.isfinite(numbers)]
        tolerance = max(self._tolerance, _LEAST_TOLERANCES.get(value.dtype, 0))
        allowed = tolerance * (numbers + _SHARE_OF_LARGEST * numbers.max(initial=0))
        below = np.searchsorted(self._numbers, numbers - allowed, side="left")
        above = np.searchsorted(self._numbers, numbers + allowed, side="right")
        return bool((above > below).all())
