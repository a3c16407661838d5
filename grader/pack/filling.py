"""Draw a module's parameters and the upstream gradient `dout`, if a case leaves them out.

The seed is a hash of the case's other inputs, so a case gets the same numbers wherever it is
written: in a generator, in a statement or by a learner.
"""

import hashlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.model.values import Array, Path, Value
from grader.pack.data import DataError
from grader.pack.sizes import ShapeMismatch, Sizes, shape_of
from grader.pack.types import ArrayType, DictType, OrNone, TupleType, Type, is_float_tensor, leaves

# The most numbers to draw for one input: 128 MiB in float64. Without a limit, a mistyped size
# could exhaust the judge's memory.
MOST_DRAWN = 1 << 24
# A change to any constant below changes the numbers that are drawn, and so the packs' cases.
# Each number's magnitude lies in this range, clear of 0 and 1, which would hide mistakes.
_MAGNITUDES = (0.2, 0.95)
# This is about 1 over the root mean square of such numbers. Times this, and over the square root of
# its fan-in, a weight matrix gives outputs about as large as its inputs, so that nothing saturates.
_WEIGHT_GAIN = 1.6
# How many of each array's first entries go into the seed. More would make hashing slower, and
# with fewer, more cases would share their numbers.
_HASHED_ENTRIES = 32


def filled(
    name: str, declared: Type, given: Any, earlier: dict[str, Value], sizes: Sizes, most: int
) -> Any:
    """Return an input, with random numbers for whatever the case left out of it.

    Raises DataError if the declared type does not settle the shape, or the shape is too large.

    given: what the case has for this input, which may be None or a dict that lacks some keys.
    earlier: the case's inputs that come before this one. They decide the seed.
    most: how many numbers may be drawn.
    """
    digest = hashlib.sha256(repr((name, _seed_material(earlier))).encode()).digest()
    return _Filler(sizes, np.random.default_rng(list(digest)), most).fill(declared, given, (name,))


@dataclass
class _Filler:
    """Draws the missing parts of one input."""

    sizes: Sizes
    rng: np.random.Generator
    numbers_left: int

    def fill(self, declared: Type, given: Any, path: Path) -> Any:
        if isinstance(declared, DictType) and isinstance(given, dict | None):
            given, fields = given or {}, declared.spelled_out(self.sizes).fields
            lacking = (key for key in fields if key not in given)
            return {key: self.fill(fields[key], None, (*path, key)) for key in lacking} | given
        if given is not None or not any(map(is_float_tensor, leaves(declared))):
            return given
        if isinstance(declared, OrNone):
            return self.fill(declared.item, None, path)
        if isinstance(declared, TupleType):
            return [self.fill(item, None, (*path, i)) for i, item in enumerate(declared.items)]
        if not isinstance(declared, ArrayType):
            raise DataError(path, "is missing, and cannot be drawn, as its length is not declared")
        return self._tensor(declared, path)

    def _tensor(self, declared: ArrayType, path: Path) -> Any:
        try:
            shape = shape_of(declared.dims, self.sizes)
        except ShapeMismatch as misfit:
            raise DataError(path, f"is missing, and cannot be drawn, as {misfit}") from None
        self.numbers_left -= math.prod(length or 1 for length in shape)
        if self.numbers_left < 0:
            raise DataError(path, "is missing, and is too large to draw")
        low, high = _MAGNITUDES
        numbers = self.rng.uniform(low, high, shape) * self.rng.choice([-1, 1], shape)
        if path[0] == "parameters" and len(shape) > 1:
            fan_in = math.prod(shape[1:]) or 1
            return (_WEIGHT_GAIN * numbers / math.sqrt(fan_in)).round(3)
        return np.round(numbers, 2)


def _seed_material(value: Value) -> Any:
    """Return enough of a value to tell cases apart.

    Floats are cut to seven digits, because their last bits differ between processors.
    """
    if isinstance(value, Array) and value.data is not None:
        numbers = value.data.flat[:_HASHED_ENTRIES].tolist()
        return value.shape, [_seed_material(number) for number in numbers]
    if isinstance(value, dict | list | tuple):
        return [
            _seed_material(item) for item in (value.values() if isinstance(value, dict) else value)
        ]
    return f"{value:.6e}" if isinstance(value, float) else value
