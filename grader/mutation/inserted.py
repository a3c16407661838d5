"""Helpers that a rewritten reference solution calls. `rewriting.py` appends this text to it.

They take tensors and NumPy arrays alike. They use no loop, because a problem may forbid loops, and
their names start with an underscore to keep clear of the solution's own.
"""

import functools as _functools
import struct as _struct
import typing as _typing


def _each_leaf(change: _typing.Any, value: _typing.Any) -> _typing.Any:
    """Apply `change` to each value inside nested dicts, lists and tuples."""
    inner = _functools.partial(_each_leaf, change)
    if isinstance(value, dict):
        return dict(zip(value, map(inner, value.values()), strict=True))
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(inner, value))
    return change(value)


def _dtype_of(value: _typing.Any) -> str:
    return str(getattr(value, "dtype", type(value).__name__)).removeprefix("torch.")


def _cast_to(dtype: str, value: _typing.Any) -> _typing.Any:
    if hasattr(value, "astype"):
        return value.astype(dtype)
    return value.float() if dtype == "float32" else value.double()


def _filled_with(number: float, value: _typing.Any) -> _typing.Any:
    """Return a value of the same structure, shapes and dtypes, with `number` in each entry."""

    def fill(leaf: _typing.Any) -> _typing.Any:
        dtype = _dtype_of(leaf)
        if dtype == "bool":
            return (leaf != leaf) | bool(number)  # `leaf != leaf` is all False.
        if dtype.startswith(("int", "uint")):
            return leaf * 0 + int(number)
        return leaf * 0 + number if dtype.startswith("float") else leaf

    return _each_leaf(fill, value)


def _item_filled_with(number: float, key: _typing.Any, value: _typing.Any) -> _typing.Any:
    """Return a copy of a dict, list or tuple, with only the item at `key` filled with `number`."""
    items = dict(value) if isinstance(value, dict) else list(value)
    items[key] = _filled_with(number, items[key])
    return items if isinstance(value, dict) else type(value)(items)


def _single_constant(value: _typing.Any) -> _typing.Any:
    """Round a Python float to single precision, if it is safely within float32's range."""
    is_in_range = isinstance(value, float) and 1e-37 < abs(value) < 1e38
    return type(value)(*_struct.unpack("f", _struct.pack("f", value))) if is_in_range else value


def _single_array(value: _typing.Any) -> _typing.Any:
    """Round a float64 array to single precision, keeping its dtype."""
    is_double = _dtype_of(value) == "float64"
    return _cast_to("float64", _cast_to("float32", value)) if is_double else value


def _back_to_front(value: _typing.Any) -> _typing.Any:
    """Reverse an array along every axis."""
    if not getattr(value, "ndim", 0):
        return value
    if hasattr(value, "flip"):
        return value.flip(tuple(range(value.ndim)))
    return value[(slice(None, None, -1),) * value.ndim].copy()


def _other_signs(factors: _typing.Any) -> _typing.Any:
    """Negate the vectors that `eig`, `svd` or `qr` returned, which is just as right."""
    if not isinstance(factors, tuple):  # Only the values were asked for.
        return factors
    values = min(factors, key=lambda each: each.ndim)
    is_qr = values.ndim == max(factors, key=lambda each: each.ndim).ndim
    items = list(map(lambda each: each if each is values and not is_qr else -each, factors))  # noqa: C417
    return getattr(type(factors), "_make", type(factors))(items)


def _in_double(function: _typing.Any) -> _typing.Any:
    """Wrap a function that takes and returns float32, so that it computes in float64."""

    def recast(old: str, new: str, value: _typing.Any) -> _typing.Any:
        return _each_leaf(lambda x: _cast_to(new, x) if _dtype_of(x) == old else x, value)

    def wrapped(*args: _typing.Any, **kwargs: _typing.Any) -> _typing.Any:
        args, kwargs = recast("float32", "float64", (args, kwargs))
        return recast("float64", "float32", function(*args, **kwargs))

    return wrapped
