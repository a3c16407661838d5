"""Copy the values that an author's code is given or holds, and tell whether they have changed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from grader.model.values import DTYPES, Opaque, leaves, leaves_agree


def snapshot(value: Any) -> Any:
    """Return a copy made of plain data and arrays, with an `Opaque` for anything else."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, torch.Tensor | np.ndarray):
        dtype = str(value.dtype).removeprefix("torch.")
        if dtype not in DTYPES:
            return Opaque(f"an array of {dtype}")
        return value.detach().clone() if isinstance(value, torch.Tensor) else np.array(value)
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            return Opaque("a dict whose keys are not strings")
        return {key: snapshot(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [snapshot(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, int | float | str | None):
        return value
    return Opaque("a function" if callable(value) else f"a {type(value).__name__}")


def is_same(one: Any, other: Any) -> bool:
    """Say whether two snapshots are equal. NaN equals itself here."""

    def is_same_leaf(a: Any, b: Any) -> bool:
        if isinstance(a, torch.Tensor | np.ndarray | float) and type(a) is type(b):
            return bool(np.array_equal(a, b, equal_nan=True))
        return type(a) is type(b) and bool(a == b)

    return leaves_agree(is_same_leaf, one, other)


def tensors_in(value: Any) -> list[torch.Tensor]:
    """Return the float tensors within a value, in order."""
    found = (leaf for _, leaf in leaves(value) if isinstance(leaf, torch.Tensor))
    return [tensor for tensor in found if tensor.is_floating_point()]


def state_of(instance: Any, given: Any, *, only_trained: bool = False) -> dict[str, Any]:
    """Return a snapshot of an object's public data, by dotted names such as `query.weight`.

    given: its constructor's arguments. Tensors among them are the caller's, and are left out.
    """
    others = {id(tensor) for tensor in tensors_in(given)}
    state = {}
    for name, value in _attributes("", instance):
        is_trained = getattr(value, "requires_grad", False)
        if (is_trained or not only_trained) and others.isdisjoint(map(id, tensors_in(value))):
            copied = snapshot(value)
            if not any(isinstance(leaf, Opaque) for _, leaf in leaves(copied)):
                state[name] = copied
    return state


def _attributes(prefix: str, instance: Any) -> Iterator[tuple[str, Any]]:
    """Yield an object's public attributes, and the parameters and buffers of its layers."""
    if isinstance(instance, torch.nn.Module):
        yield from instance.named_parameters(prefix.rstrip("."))
        yield from instance.named_buffers(prefix.rstrip("."))
    for name, value in getattr(instance, "__dict__", {}).items() if not prefix else ():
        if isinstance(value, torch.nn.Module):
            yield from _attributes(f"{name}.", value)
        elif not name.startswith("_"):
            yield name, value
