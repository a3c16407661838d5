"""Compare a result with the expected one: type, keys, tensor, dtype, shape, then values."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.model.values import Array, Opaque, Path, Value, spell
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    OrNone,
    ScalarType,
    Tolerance,
    TupleType,
    Type,
)

_KINDS = {"tensor": "a torch tensor", "numpy": "a NumPy array"}
_SCALARS_ACCEPTED = {"float": (float, int), "int": (int,), "bool": (bool,), "str": (str,)}


class Mismatch(Exception):
    """The result has the wrong form, so that its values cannot be compared."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(slots=True)
class ExpectedOutput:
    """One array or scalar of the expected result."""

    path: Path
    expected: NDArray[Any]
    tolerance: Tolerance | None  # None: exact
    allowed: NDArray[Any] | None

    def errors(self, actual: NDArray[Any]) -> NDArray[np.float64]:
        """The error of each value, in tolerances. What is not finite must match exactly."""
        if self.allowed is None:
            return np.where(actual == self.expected, 0.0, math.inf)
        errors = self._scaled_errors(actual, self.allowed)
        if math.isfinite(errors.sum()):
            return errors
        same = (actual == self.expected) | (np.isnan(actual) & np.isnan(self.expected))
        return np.where(same, 0.0, np.where(np.isnan(errors), math.inf, errors))

    def largest_error(self, actual: NDArray[Any]) -> float:
        if not actual.size:
            return 0.0
        if self.allowed is not None:
            largest = self._scaled_errors(actual, self.allowed).max()
            if largest < math.inf:
                return float(largest)
        return float(self.errors(actual).max())

    def _scaled_errors(self, actual: NDArray[Any], allowed: NDArray[Any]) -> NDArray[np.float64]:
        errors = np.asarray(actual - self.expected)  # the one copy: a result may be large
        np.abs(errors, out=errors)
        errors /= allowed
        return errors

    def describe(self, actual: NDArray[Any]) -> str:
        """Where the values differ most, and by how much they may."""
        errors = self.errors(actual)
        index = np.unravel_index(errors.argmax(), errors.shape)
        place = spell(self.path) + (f"[{', '.join(map(str, index))}]" if index else "")
        yours, expected = tell_apart(actual.item(index), self.expected.item(index))
        notes = [f"{np.count_nonzero(errors > 1)} of {errors.size} values differ"] * bool(index)
        if self.allowed is not None and math.isfinite(errors[index]):
            notes.append(f"the error allowed is {self.allowed[index]:.1e}")
        note = f" ({'; '.join(notes)})" if notes else ""
        return f"{place} is {yours}, but should be {expected}{note}."


class Expectation:
    """An expected result, ready to be compared many times. Do that with NumPy's warnings off."""

    def __init__(
        self, declared: Type, expected: Value, auto: dict[str, float] | None = None
    ) -> None:
        """`auto` is the case's own tolerance for each output."""
        self._declared = declared
        self._expected = expected
        leaves: list[_Leaf] = []
        _pair(declared, expected, expected, (), leaves)
        self.outputs = [_output(*leaf[:3], auto or {}) for leaf in leaves]

    def distance(self, other: Value) -> float:
        """The largest difference from another result, in tolerances."""
        try:
            pairs = zip(self.outputs, self.align(other), strict=True)
        except Mismatch:
            return math.inf
        with np.errstate(all="ignore"):
            return max((output.largest_error(actual) for output, actual in pairs), default=0.0)

    def align(self, actual: Value) -> list[NDArray[Any]]:
        """The result's numbers for each output. Raises `Mismatch`."""
        leaves: list[_Leaf] = []
        _pair(self._declared, self._expected, actual, (), leaves)
        for path, declared, _, found in leaves:
            if isinstance(declared, ArrayType):
                if not isinstance(found, Array) or found.kind != declared.kind:
                    raise _wrong_type(path, found, _KINDS[declared.kind])
            elif type(_scalar(found)) not in _SCALARS_ACCEPTED[declared.name]:
                raise _wrong_type(path, found, f"a Python {declared.name}")
        for path, _, expected, found in leaves:
            if isinstance(expected, Array) and found.dtype != expected.dtype:
                message = f"has dtype {found.dtype}, but should have {expected.dtype}."
                raise Mismatch("wrong-dtype", f"{_subject(path)} {message}")
        for path, _, expected, found in leaves:
            if isinstance(expected, Array) and found.shape != expected.shape:
                message = f"has shape {found.shape}, but should have {expected.shape}."
                raise Mismatch("wrong-shape", f"{_subject(path)} {message}")
        return [_numbers(path, declared, found) for path, declared, _, found in leaves]


_Leaf = tuple[Path, ArrayType | ScalarType, Any, Any]


def _pair(declared: Type, expected: Any, actual: Value, path: Path, leaves: list[_Leaf]) -> None:
    if isinstance(declared, ArrayType | ScalarType):
        leaves.append((path, declared, expected, actual))
    elif isinstance(declared, OrNone):
        if expected is not None:
            _pair(declared.item, expected, actual, path, leaves)
        elif actual is not None:
            raise _wrong_type(path, actual, "None")
    elif isinstance(declared, ListType | TupleType):
        if not isinstance(actual, list | tuple) or type(actual) is not type(expected):
            raise _wrong_type(path, actual, f"a {type(expected).__name__}")
        if len(actual) != len(expected):
            message = f"has {len(actual)} items, but should have {len(expected)}."
            raise Mismatch("wrong-shape", f"{_subject(path)} {message}")
        for index, item in enumerate(expected):
            inner = declared.item if isinstance(declared, ListType) else declared.items[index]
            _pair(inner, item, actual[index], (*path, index), leaves)
    else:
        if not isinstance(actual, dict):
            raise _wrong_type(path, actual, f"a dict with the keys {_keys(expected)}")
        if actual.keys() != expected.keys():
            message = f"has the keys {_keys(actual)}, but should have exactly {_keys(expected)}."
            raise Mismatch("wrong-keys", f"{_subject(path)} {message}")
        for key, item in expected.items():
            inner = declared.field(key) if isinstance(declared, DictType) else declared.item
            _pair(inner, item, actual[key], (*path, key), leaves)


def _output(
    path: Path, declared: ArrayType | ScalarType, value: Value, auto: dict[str, float]
) -> ExpectedOutput:
    expected = _numbers(path, declared, value)
    if expected.dtype.kind != "f":
        return ExpectedOutput(path, expected, None, None)
    expected = expected.astype(np.float64, copy=False)
    tolerance = declared.tolerance
    if tolerance.is_auto and spell(path) in auto:
        tolerance = Tolerance(auto[spell(path)], 0, is_auto=True)
    return ExpectedOutput(path, expected, tolerance, allowed_error(expected, tolerance))


def allowed_error(expected: NDArray[Any], tolerance: Tolerance) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        return np.asarray(tolerance.atol + tolerance.rtol * np.abs(expected, dtype=np.float64))


def _scalar(value: Value) -> Any:
    """NumPy's scalars count as Python's."""
    is_numpy_scalar = isinstance(value, Array) and value.kind == "numpy" and not value.shape
    return value.data.item() if is_numpy_scalar and value.data is not None else value  # type: ignore[union-attr]


def _numbers(path: Path, declared: ArrayType | ScalarType, value: Any) -> NDArray[Any]:
    if isinstance(declared, ArrayType):
        if value.data is None:
            raise Mismatch("wrong-type", f"{_subject(path)} came without its numbers.")
        data: NDArray[Any] = value.data
        return data
    if declared.name != "float":
        return np.array(_scalar(value), dtype=object)
    try:
        return np.array(float(_scalar(value)))
    except OverflowError:
        raise _wrong_type(path, Opaque("an enormous int"), "a Python float") from None


def _wrong_type(path: Path, found: Value, wanted: str) -> Mismatch:
    if isinstance(found, Opaque):
        words = found.description
    elif isinstance(found, Array):
        words = _KINDS[found.kind]
    else:
        words = "None" if found is None else f"a Python {type(found).__name__}"
    if words.endswith(" tensor") and isinstance(found, Opaque):
        wanted = wanted.replace("a torch tensor", "a dense tensor on the CPU")
    hint = " Does the function return its result?" if found is None and not path else ""
    return Mismatch("wrong-type", f"{_subject(path)} is {words}, but should be {wanted}.{hint}")


def _subject(path: Path) -> str:
    return spell(path) if path else "The result"


def _keys(mapping: dict[str, Any]) -> str:
    shown = [repr(key[:40]) for key in list(mapping)[:8]]
    return f"[{', '.join(shown + ['...'] * (len(mapping) > 8))}]"


def tell_apart(first: Any, second: Any) -> tuple[str, str]:
    """Two values, with enough digits to show where they differ."""
    if not isinstance(first, float) or not isinstance(second, float):
        return f"{first!r:.80}", f"{second!r:.80}"
    differ = (n for n in range(5, 18) if f"{first:.{n}g}" != f"{second:.{n}g}")
    digits = next(islice(differ, 1, None), 17)
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
