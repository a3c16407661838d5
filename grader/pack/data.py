"""Give written or generated data the dtypes and shapes that its type declares."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.model.values import DTYPES, Array, Path, Value, format_path, plain
from grader.pack.sizes import ShapeMismatch, Sizes, bind
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    OneOf,
    OrNone,
    ScalarType,
    TupleType,
    Type,
)

NONE = "None"  # TOML has no null, so this string stands for it.
_NON_FINITE = {"inf": math.inf, "-inf": -math.inf, "nan": math.nan}
SCALAR_DTYPES = {"float": "float64", "int": "int64", "bool": "bool"}


class DataError(ValueError):
    """Data does not fit its declared type.

    The message names the place, but quotes no value, because the case may be hidden.
    """

    def __init__(self, path: Path, cause: str, sizes: str = "") -> None:
        super().__init__(f"{format_path(path)} {cause}")
        self.sizes = sizes  # a sentence with the actual shape, for whoever wrote the data


def typed(declared: Type, data: Any, path: Path, sizes: Sizes) -> Value:
    """Convert data to a value of the declared type. Raises DataError if it does not fit.

    path: where the data lies within its case, for messages.
    sizes: what each size's name stands for in this case. Names that are new are added to it.
    """
    if isinstance(declared, OrNone):
        is_none = data is None or (isinstance(data, str) and data == NONE)
        return None if is_none else typed(declared.item, data, path, sizes)
    if isinstance(declared, OneOf):
        return typed(alternative_for(declared, data, path), data, path, sizes)
    if isinstance(declared, ArrayType):
        array = _numeric_array(data, declared.dtype, path)
        _check_shape(declared, declared.dims, array.shape, path, sizes)
        array.flags.writeable = False  # Every grade and every check shares this array.
        return Array(declared.kind, declared.dtype, array.shape, array)
    if isinstance(declared, ScalarType):
        scalar = _scalar(declared.name, data, path)
        if declared.size and isinstance(scalar, int):
            _check_shape(declared, (declared.size,), (scalar,), path, sizes)
        return scalar
    if isinstance(declared, ListType | TupleType):
        if not isinstance(data, list | tuple):
            raise DataError(path, "must be a list")
        if isinstance(declared, ListType):
            if declared.length:
                _check_shape(declared, (declared.length,), (len(data),), path, sizes)
            items = [typed(declared.item, item, (*path, i), sizes) for i, item in enumerate(data)]
            return tuple(items) if declared.is_tuple else items
        if len(data) != len(declared.items):
            raise DataError(path, f"must have {len(declared.items)} items")
        return tuple(typed(t, data[i], (*path, i), sizes) for i, t in enumerate(declared.items))
    if not isinstance(data, dict):
        raise DataError(path, "must be a dict")
    if not isinstance(declared, DictType):  # A `MapType` takes whichever keys the data has.
        declared = DictType(dict.fromkeys(data, declared.item))
    declared = declared.spelled_out(sizes)
    fields = declared.fields
    required = fields.keys() - declared.optional
    if not required <= data.keys() <= fields.keys():
        keys = ", ".join(f"{k} (optional)" if k in declared.optional else k for k in fields)
        raise DataError(path, f"must have exactly the keys {keys}")
    return {k: typed(item, data[k], (*path, k), sizes) for k, item in fields.items() if k in data}


def alternative_for(declared: OneOf, data: Any, path: Path = ()) -> Type:
    """Return the first of the types that the data fits. Raises DataError if there is none.

    Sizes are not compared with those of the rest of the case, so that they cannot sway the choice.
    """
    for item in declared.items:
        with suppress(DataError):
            typed(item, data, path, {})
            return item
    raise DataError(path, f"must be {declared}")


def _scalar(name: str, data: Any, path: Path) -> Value:
    """Convert data to the Python type called `name`: "float", "int", "bool" or "str"."""
    if name == NONE:  # `OrNone` has dealt with None itself.
        raise DataError(path, "must be None")
    if name == "str":
        if not isinstance(data, str):
            raise DataError(path, "must be a string")
        return data
    if name == "int" and type(data) is int:
        return data
    if isinstance(data, str) and data not in _NON_FINITE:
        raise DataError(path, f"must be of type {name}, not a string")
    number = _numeric_array(data, SCALAR_DTYPES[name], path)
    if number.ndim:
        raise DataError(path, f"must be a single {name}")
    scalar: Value = number.item()
    return scalar


def _numeric_array(data: Any, dtype: str, path: Path) -> NDArray[Any]:
    """Convert a number, nested lists or an array to a new array of this dtype.

    Floats may be rounded, but a conversion to integers or bools must be exact.
    """
    data = plain(data)
    try:
        if isinstance(data, dict):  # An empty array is written as {"shape": [0, 2]}.
            if data.keys() != {"shape"} or 0 not in data["shape"]:
                raise ValueError
            return np.empty(data["shape"], dtype)
        given = np.asarray(data)
        if given.dtype.kind not in "biuf":  # Some items may be "inf", "-inf" or "nan".
            items = np.array(data, dtype=object)
            numbers = [_NON_FINITE[x] if isinstance(x, str) else float(x) for x in items.flat]
            given = np.reshape(numbers, items.shape)
    except (ValueError, TypeError, KeyError, OverflowError):
        raise DataError(path, "must be numbers, in rows of equal length") from None
    with np.errstate(all="ignore"):
        array = given.astype(dtype, order="C")
    if DTYPES[dtype].kind != "f" and not np.array_equal(array, given):
        raise DataError(path, f"holds a number that is not {dtype}")
    return array


def _check_shape(
    declared: Type, dims: tuple[str, ...], shape: tuple[int, ...], path: Path, sizes: Sizes
) -> None:
    """Raise DataError unless the shape fits `dims`. New names are added to `sizes`.

    shape: an array's or, with one entry, a list's length or the value of an int that is a size.
    """
    try:
        bind(dims, shape, sizes)
    except ShapeMismatch as misfit:
        measure = f"shape is {shape}" if isinstance(declared, ArrayType) else f"size is {shape[0]}"
        found = f"Its {measure}{misfit.known}."
        raise DataError(path, f"must be {declared}, but {misfit}", found) from None
