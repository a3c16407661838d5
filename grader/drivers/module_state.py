"""Match a module's parameters and buffers with a case's, or say how they differ."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from typing import Any, NoReturn

import torch
from torch import Tensor, nn

from grader.model.faults import Fault

_MOST_NAMED = 6
_NEAR = 0.5  # two names that are less alike share letters by chance
_NEVER_ALIKE = 32  # entries. Fewer, drawn as random signs, may all be the same


def convert(module: nn.Module, dtype: torch.dtype) -> None:
    """As `module.double()`, and for the tensors that it keeps as plain attributes too."""
    casts = {torch.float64: nn.Module.double, torch.float32: nn.Module.float}
    casts.get(dtype, nn.Module.half)(module)
    for attributes in map(vars, module.modules()):
        for name, value in attributes.items():
            if isinstance(value, Tensor) and value.is_floating_point():
                attributes[name] = value.to(dtype)


def reach(module: nn.Module, name: str) -> Any:
    """What lies at a dotted name, whether or not the module knows of it."""
    found: Any = module
    for step in name.split("."):
        if isinstance(found, list | tuple):
            found = found[int(step)] if step.isdigit() and int(step) < len(found) else None
        else:
            found = found.get(step) if isinstance(found, dict) else getattr(found, step, None)
    return found


def matched(
    module: nn.Module,
    parameters: dict[str, Tensor],
    buffers: dict[str, Tensor],
    frozen: Collection[str],
    tied: dict[str, str],
) -> dict[str, Tensor]:
    """The module's own tensor for each name. Raises `Fault`.

    Further buffers, further frozen parameters and second names for a parameter are its own affair.
    """
    held: dict[str, Tensor] = dict(module.named_parameters(remove_duplicate=False))
    fixed = dict(module.named_buffers(remove_duplicate=False))
    wanted = parameters | buffers
    trained = parameters.keys() - frozen
    own = {name: (held if name in trained else held | fixed).get(name) for name in wanted}
    taken = {id(tensor) for tensor in own.values()}
    spare = {name: t for name, t in held.items() if id(t) not in taken and name not in tied}

    found: dict[str, Tensor] = {}
    first_names: dict[int, str] = {}
    for name, tensor in own.items():
        if tensor is None:
            others = spare if name in trained else spare | fixed
            others = {key: t for key, t in others.items() if key not in wanted}
            _explain_absence(module, name, wanted[name], others, is_buffer=name in buffers)
        _check(name, tensor, wanted[name], is_trained=name in trained)
        if (first := first_names.setdefault(id(tensor), name)) != name:
            raise Fault(
                "parameter-shared", f"{first} and {name} are one tensor, but should be two."
            )
        found[name] = tensor
    for second, first in tied.items():
        if second in held and held[second] is not found.get(first):
            cause = f"{second} is a parameter of its own, but should be the very same as {first}."
            raise Fault("parameter-untied", cause)
    if extra := [name for name, tensor in spare.items() if tensor.requires_grad]:
        raise Fault("parameter-extra", f"The module should not have {_listed('parameter', extra)}.")
    return found


@contextmanager
def empty_as_nan() -> Iterator[None]:
    """Memory that nobody fills then holds NaN, not leftovers that would pass for a draw."""
    before = torch.are_deterministic_algorithms_enabled()
    # The public switch imports torch's compiler, which is slow.
    torch._C._set_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(before)


def check_drawn(name: str, tensor: Tensor) -> None:
    """Raises `Fault` unless the constructor could have drawn these values."""
    if not tensor.isfinite().all():
        raise Fault("parameter-not-random", f"{name} is never filled, or is not finite.")
    values = tensor.detach().unique().tolist()
    if values == [0] or (len(values) == 1 and tensor.numel() >= _NEVER_ALIKE):
        cause = f"Every entry of {name} starts as {values[0]:.6g}, but each should be drawn."
        raise Fault("parameter-not-random", cause)


def _check(name: str, tensor: Tensor, wanted: Tensor, *, is_trained: bool) -> None:
    if tensor.shape != wanted.shape:
        cause = f"{name} has shape {tuple(tensor.shape)}, but should have {tuple(wanted.shape)}."
        raise Fault("parameter-misshapen", cause)
    if is_trained and not tensor.requires_grad:
        raise Fault("parameter-frozen", f"{name} should be trained, but requires no gradient.")
    if tensor.requires_grad and not is_trained:
        raise Fault("parameter-not-frozen", f"{name} should stay fixed, but requires a gradient.")


def _explain_absence(
    module: nn.Module, name: str, wanted: Tensor, spare: dict[str, Tensor], *, is_buffer: bool
) -> NoReturn:
    kind, there = "buffer" if is_buffer else "parameter", reach(module, name)
    if isinstance(there, Tensor):
        steps = name.split(".")
        for holder in (".".join(steps[:end]) for end in range(1, len(steps))):
            if isinstance(box := reach(module, holder), list | tuple | dict):
                cause = (
                    f"{holder} is a Python {type(box).__name__}, so the module cannot see {name}."
                )
                raise Fault("parameter-unregistered", cause)
        what = "a buffer" if any(there is each for each in module.buffers()) else "a plain tensor"
        raise Fault("parameter-unregistered", f"{name} is {what}, but should be a {kind}.")
    if alike := [key for key, tensor in spare.items() if tensor.shape == wanted.shape]:
        # Where no name is near, as gamma is not to weight, the first is the likeliest.
        nearest = max(alike, key=lambda key: max(SequenceMatcher(None, key, name).ratio(), _NEAR))
        cause = f"The module has no {kind} {name}. It has {nearest}, of the same shape."
        raise Fault("parameter-misnamed", cause)
    has = [key for key, _ in (module.named_buffers() if is_buffer else module.named_parameters())]
    cause = f"The module has no {kind} {name}, of shape {tuple(wanted.shape)}."
    raise Fault("parameter-missing", f"{cause} It has {_listed(kind, has) if has else 'none'}.")


def _listed(kind: str, names: list[str]) -> str:
    shown = names[:_MOST_NAMED] + ["..."] * (len(names) > _MOST_NAMED)
    return f"the {kind}{'s' * (len(names) > 1)} {', '.join(shown)}"
