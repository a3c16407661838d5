"""Convert between torch's and NumPy's objects and the plain data that `wire` carries."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from grader.model.values import DTYPES, Array, ArrayKind, Opaque, Value, mapped

_DTYPE_NAMES = {getattr(torch, name): name for name in DTYPES}


def build(kind: ArrayKind, data: NDArray[Any]) -> Any:
    """Return a new tensor or array with this data, which shares no memory with it."""
    if kind == "numpy":
        return np.array(data)
    # The format is given because NumPy's strides for an empty array differ from torch's.
    return torch.from_numpy(data).clone(memory_format=torch.contiguous_format)


def snapshot(kind: ArrayKind, data: NDArray[Any]) -> Array:
    """Return a private copy of an argument, to rebuild it from or to compare it with later."""
    return Array(kind, data.dtype.name, data.shape, data.copy())


def from_snapshot(value: Value) -> Any:
    """Return new arguments, built from the copies that `snapshot` made."""
    return mapped(_built, value)


def _built(item: Value) -> Any:
    if isinstance(item, Array) and item.data is not None:
        return build(item.kind, item.data)
    return item


def adopt(value: Any, free_bytes: int) -> Array | Opaque:
    """Turn an object in a result into an `Array`, or into an `Opaque` that says what it is.

    An array of over `free_bytes`, or of an unsupported dtype, keeps only its dtype and shape.
    """
    if isinstance(value, torch.Tensor):
        if value.is_nested:
            return Opaque("a nested tensor")
        if value.layout is not torch.strided:
            return Opaque("a sparse tensor")
        if not value.is_cpu:
            return Opaque(f"a {value.device.type} tensor")
        dtype = _DTYPE_NAMES.get(value.dtype) or str(value.dtype).removeprefix("torch.")
        if dtype not in DTYPES or value.numel() * DTYPES[dtype].itemsize > free_bytes:
            return Array("tensor", dtype, tuple(value.shape), None)
        try:
            data = value.numpy(force=value.requires_grad or value.is_neg())  # Forcing is slower.
        except (RuntimeError, TypeError, ValueError):
            return Opaque("a tensor whose numbers cannot be read")
        return Array("tensor", dtype, data.shape, data)
    if isinstance(value, np.ndarray | np.generic):
        dtype = value.dtype.name
        fits = dtype in DTYPES and value.nbytes <= free_bytes
        return Array("numpy", dtype, value.shape, np.asarray(value, dtype) if fits else None)
    if type(value) is Opaque:  # It stands for an argument that was left out.
        return value
    return Opaque(f"an object of type {type(value).__name__[:60]}")


def first_changed(arguments: list[Any], as_sent: list[Value]) -> int | None:
    """Return the position of the first argument that the call changed, or None."""
    pairs = enumerate(zip(arguments, as_sent, strict=True))
    return next((position for position, pair in pairs if not _is_as_sent(*pair)), None)


def _is_as_sent(now: Any, sent: Value) -> bool:
    """Say whether a value has the same type, structure and bits as the copy that was set aside."""
    if isinstance(sent, Array) and sent.data is not None:
        found = adopt(now, sent.data.nbytes)
        if not isinstance(found, Array) or found.data is None:
            return False
        same_form = (found.kind, found.dtype, found.shape) == (sent.kind, sent.dtype, sent.shape)
        # The lengths are equal, so `startswith` compares them, without a copy of the second.
        return same_form and found.data.tobytes().startswith(sent.data.data)
    if isinstance(sent, dict):
        return isinstance(now, dict) and _is_as_sent(list(now.items()), list(sent.items()))
    if isinstance(sent, list | tuple):
        same_form = isinstance(now, type(sent)) and len(now) == len(sent)
        return same_form and all(map(_is_as_sent, now, sent))
    if type(sent) is float:  # In hex, NaN equals itself, and -0.0 differs from 0.0.
        return type(now) is float and now.hex() == sent.hex()
    is_alike = isinstance(now, str) if isinstance(sent, str) else type(now) is type(sent)
    return is_alike and bool(sent == now)
