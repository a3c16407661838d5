"""Between torch's and NumPy's objects and the plain data of the wire."""

import json
from typing import Any

import numpy as np
import torch

from grader.model.values import DTYPES, Array, Opaque
from grader.runner import wire

_DTYPE_NAMES = {getattr(torch, name): name for name in DTYPES}


def build(array: Array) -> Any:
    """A fresh argument that owns its memory."""
    if array.kind == "numpy":
        return np.array(array.data)
    return torch.from_numpy(array.data).clone()


def adopt(value: Any, free_bytes: int) -> Array | Opaque:
    """Describe part of a result. Numbers are copied only if they fit, so size is judged first."""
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
            data = value.numpy(force=True)
        except (RuntimeError, TypeError, ValueError):
            return Opaque("a tensor whose numbers cannot be read")
        return Array("tensor", dtype, data.shape, data)
    if isinstance(value, np.ndarray | np.generic):
        dtype = value.dtype.name
        fits = dtype in DTYPES and value.nbytes <= free_bytes
        return Array("numpy", dtype, value.shape, np.asarray(value, dtype) if fits else None)
    if type(value) is Opaque:  # an argument that was left out
        return value
    return Opaque(f"an object of type {type(value).__name__[:60]}")


def first_changed(arguments: list[Any], trees: list[Any], payload: bytearray) -> int | None:
    """The position of the first argument that is no longer as it was sent."""
    offset = 0
    for position, (argument, tree) in enumerate(zip(arguments, trees, strict=True)):
        if type(tree) not in (list, dict):  # a number or a text, which nothing can change
            continue
        encoder = wire.Encoder(adopt=lambda value, _: adopt(value, len(payload)))
        same_form = json.dumps(encoder.tree(argument)) == json.dumps(tree)
        data = wire.joined(encoder.chunks)
        if not same_form or not payload.startswith(data, offset):
            return position
        offset += len(data)
    return None
