"""Compare a result with the expected one.

Its form is checked first, in this order: the containers and their keys, the type of each array or
scalar, the dtypes, and the shapes. Only a result of the right form has its values compared.
"""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.model.values import Array, Opaque, Path, Value, format_path
from grader.pack.data import alternative_for
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    OneOf,
    OrNone,
    ScalarType,
    Tolerance,
    TupleType,
    Type,
)

_KINDS = {"tensor": "a torch tensor", "numpy": "a NumPy array"}
_SCALARS_ACCEPTED = {"float": (float, int), "int": (int,), "bool": (bool,), "str": (str,)}
# A submission chooses the keys of its result, so a message quotes only so much of them.
_MOST_KEYS_QUOTED = 8
_LONGEST_KEY = 40  # in characters
_FEWEST_DIGITS = 5  # the precision at which `tell_apart` starts to look for a difference
_MOST_DIGITS = 17  # This many significant digits tell any two doubles apart.


class Mismatch(Exception):
    """The result has the wrong form, so that its values cannot be compared.

    kind: the id of the built-in mistake, such as "wrong-shape".
    """

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(slots=True)
class ExpectedOutput:
    """One array or scalar of the expected result."""

    path: Path  # the keys and indexes that lead to it within the result
    expected: NDArray[Any]
    tolerance: Tolerance | None  # None if the values must match exactly
    allowed: NDArray[Any] | None  # the absolute error that the tolerance allows in each value

    def errors(self, actual: NDArray[Any]) -> NDArray[np.float64]:
        """Return the error of each value, in tolerances.

        NaN, an infinity and any value with no tolerance must match exactly, or the error is inf.
        """
        if self.allowed is None:
            return np.where(actual == self.expected, 0.0, math.inf)
        errors = self._scaled_errors(actual, self.allowed)
        if math.isfinite(errors.sum()):
            return errors
        same = (actual == self.expected) | (np.isnan(actual) & np.isnan(self.expected))
        return np.where(same, 0.0, np.where(np.isnan(errors), math.inf, errors))

    def largest_error(self, actual: NDArray[Any]) -> float:
        """Return the largest of `errors`, by a quicker way if they are all finite."""
        if not actual.size:
            return 0.0
        if self.allowed is not None:
            largest = self._scaled_errors(actual, self.allowed).max()
            if largest < math.inf:
                return float(largest)
        return float(self.errors(actual).max())

    def _scaled_errors(self, actual: NDArray[Any], allowed: NDArray[Any]) -> NDArray[np.float64]:
        errors = np.asarray(actual - self.expected)  # A result may be large, so copy it only once.
        np.abs(errors, out=errors)
        errors /= allowed
        return errors

    def describe(self, actual: NDArray[Any]) -> str:
        """Return a sentence that says which value is most wrong, and what it should be."""
        errors = self.errors(actual)
        index = np.unravel_index(errors.argmax(), errors.shape)
        place = format_path(self.path) + (f"[{', '.join(map(str, index))}]" if index else "")
        yours, expected = tell_apart(actual.item(index), self.expected.item(index))
        notes = []
        if index:  # A scalar's index is empty.
            notes.append(f"{np.count_nonzero(errors > 1)} of {errors.size} values differ")
        if self.allowed is not None and math.isfinite(errors[index]):
            notes.append(f"the error allowed is {self.allowed[index]:.1e}")
        note = f" ({'; '.join(notes)})" if notes else ""
        return f"{place} is {yours}, but should be {expected}{note}."


class Expectation:
    """An expected result, split into its outputs and ready to be compared many times.

    Turn NumPy's warnings off while comparing, since a result may hold NaN or infinities.

    declared: the result's type, as the problem declares it.
    auto: the case's measured tolerance for each output, if the tolerance is "auto".
    """

    def __init__(
        self, declared: Type, expected: Value, auto: dict[str, float] | None = None
    ) -> None:
        self._declared = declared
        self._expected = expected
        leaves: list[_Leaf] = []
        _collect_leaves(declared, expected, expected, (), leaves)
        self.outputs = [
            _expected_output(path, leaf_type, value, auto or {})
            for path, leaf_type, value, _ in leaves
        ]

    def distance(self, other: Value) -> float:
        """Return another result's largest error, in tolerances. It is inf for the wrong form."""
        try:
            pairs = zip(self.outputs, self.align(other), strict=True)
        except Mismatch:
            return math.inf
        with np.errstate(all="ignore"):
            return max((output.largest_error(actual) for output, actual in pairs), default=0.0)

    def align(self, actual: Value) -> list[NDArray[Any]]:
        """Return the result's numbers for each of `outputs`. Raises `Mismatch` for a wrong form."""
        leaves: list[_Leaf] = []
        _collect_leaves(self._declared, self._expected, actual, (), leaves)
        for path, declared, _, found in leaves:
            if isinstance(declared, ArrayType):
                if not isinstance(found, Array) or found.kind != declared.kind:
                    raise _wrong_type(path, found, _KINDS[declared.kind])
            elif type(_scalar(found)) not in _SCALARS_ACCEPTED[declared.name]:
                raise _wrong_type(path, found, f"a Python {declared.name}")
        for path, declared, expected, found in leaves:
            if isinstance(expected, Array) and found.dtype != expected.dtype:
                dtypes = expected.dtype, found.dtype
                if declared.tolerance.or_float32 and dtypes == ("float64", "float32"):
                    continue
                message = f"has dtype {found.dtype}, but should have {expected.dtype}."
                raise Mismatch("wrong-dtype", f"{_subject(path)} {message}")
        for path, _, expected, found in leaves:
            if isinstance(expected, Array) and found.shape != expected.shape:
                message = f"has shape {found.shape}, but should have {expected.shape}."
                raise Mismatch("wrong-shape", f"{_subject(path)} {message}")
        return [_numbers(path, declared, found) for path, declared, _, found in leaves]


# One array or scalar: its path, its declared type, the expected value and the actual value.
_Leaf = tuple[Path, ArrayType | ScalarType, Any, Any]


def _collect_leaves(
    declared: Type, expected: Any, actual: Value, path: Path, leaves: list[_Leaf]
) -> None:
    """Walk two results together, and append each pair of arrays or scalars to `leaves`.

    Raises `Mismatch` if their containers differ in type, length or keys.
    """
    if isinstance(declared, ArrayType | ScalarType):
        leaves.append((path, declared, expected, actual))
    elif isinstance(declared, OneOf):
        _collect_leaves(alternative_for(declared, expected), expected, actual, path, leaves)
    elif isinstance(declared, OrNone):
        if expected is not None:
            _collect_leaves(declared.item, expected, actual, path, leaves)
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
            _collect_leaves(inner, item, actual[index], (*path, index), leaves)
    else:
        if not isinstance(actual, dict):
            raise _wrong_type(path, actual, f"a dict with the keys {_listed_keys(expected)}")
        if actual.keys() != expected.keys():
            found, wanted = _listed_keys(actual), _listed_keys(expected)
            message = f"has the keys {found}, but should have exactly {wanted}."
            raise Mismatch("wrong-keys", f"{_subject(path)} {message}")
        for key, item in expected.items():
            inner = declared.field(key) if isinstance(declared, DictType) else declared.item
            _collect_leaves(inner, item, actual[key], (*path, key), leaves)


def _expected_output(
    path: Path, declared: ArrayType | ScalarType, value: Value, auto: dict[str, float]
) -> ExpectedOutput:
    expected = _numbers(path, declared, value)
    if expected.dtype.kind != "f":
        return ExpectedOutput(path, expected, None, None)
    expected = expected.astype(np.float64, copy=False)
    tolerance = declared.tolerance
    if tolerance.is_auto and format_path(path) in auto:
        tolerance = Tolerance(auto[format_path(path)], 0, is_auto=True)
    return ExpectedOutput(path, expected, tolerance, allowed_error(expected, tolerance))


def allowed_error(expected: NDArray[Any], tolerance: Tolerance) -> NDArray[Any]:
    """Return the absolute error that a tolerance allows in each expected value."""
    with np.errstate(all="ignore"):
        return np.asarray(tolerance.atol + tolerance.rtol * np.abs(expected, dtype=np.float64))


def _scalar(value: Value) -> Any:
    """Convert a NumPy scalar to a Python one, which it counts as. Leave any other value alone."""
    is_numpy_scalar = isinstance(value, Array) and value.kind == "numpy" and not value.shape
    return value.data.item() if is_numpy_scalar and value.data is not None else value  # type: ignore[union-attr]


def _numbers(path: Path, declared: ArrayType | ScalarType, value: Any) -> NDArray[Any]:
    """Return an array's or a scalar's values as a NumPy array."""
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
    """Return the error for a value of the wrong type. `wanted` is the right type, in words."""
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
    return format_path(path) if path else "The result"


def _listed_keys(mapping: dict[str, Any]) -> str:
    shown = [repr(key[:_LONGEST_KEY]) for key in list(mapping)[:_MOST_KEYS_QUOTED]]
    if len(mapping) > _MOST_KEYS_QUOTED:
        shown.append("...")
    return f"[{', '.join(shown)}]"


def tell_apart(first: Any, second: Any) -> tuple[str, str]:
    """Return two values as text, with enough digits to show where they differ."""
    if not isinstance(first, float) or not isinstance(second, float):
        return f"{first!r:.80}", f"{second!r:.80}"
    precisions = range(_FEWEST_DIGITS, _MOST_DIGITS + 1)
    differing = (n for n in precisions if f"{first:.{n}g}" != f"{second:.{n}g}")
    # Take the second precision at which they differ, which also shows by about how much.
    digits = next(islice(differing, 1, None), _MOST_DIGITS)
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
