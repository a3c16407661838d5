"""Match a module's parameters and buffers with a case's, or say how they differ."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from typing import Any, NoReturn

import torch
from torch import Tensor, nn

from grader.model.faults import Fault

_MAX_NAMES_LISTED = 6  # in one message, to keep it short
_MIN_SIMILARITY = 0.5  # from 0 to 1; two names that are less alike share letters only by chance
# A random tensor with this many entries must not have them all equal. A smaller one, drawn as
# random signs, might be so by chance.
_MIN_ENTRIES_TO_DIFFER = 32


def convert(module: nn.Module, dtype: torch.dtype) -> None:
    """Cast a module to a float dtype, including the tensors that it keeps as plain attributes."""

    def is_other_float(value: Any) -> bool:
        return isinstance(value, Tensor) and value.dtype != dtype and value.is_floating_point()

    layers = list(module.modules())
    # Most modules are in this dtype already, and torch's own cast is slow even then.
    if any(
        is_other_float(t) for each in layers for t in (each._parameters | each._buffers).values()
    ):
        casts = {torch.float64: nn.Module.double, torch.float32: nn.Module.float}
        casts.get(dtype, nn.Module.half)(module)
    for attributes in map(vars, layers):
        for name in [name for name, value in attributes.items() if is_other_float(value)]:
            attributes[name] = attributes[name].to(dtype)


def lookup(module: nn.Module, name: str) -> Any:
    """Return what lies at a dotted name, even if the module has not registered it, or None."""
    found: Any = module
    for step in name.split("."):
        if isinstance(found, list | tuple):
            found = found[int(step)] if step.isdigit() and int(step) < len(found) else None
        else:
            found = found.get(step) if isinstance(found, dict) else getattr(found, step, None)
    return found


def match_state(
    module: nn.Module,
    parameters: dict[str, Tensor],
    buffers: dict[str, Tensor],
    frozen: Collection[str],
    tied: dict[str, str],
) -> dict[str, Tensor]:
    """Return the module's own tensor for each name that the case has. Raises `Fault` on a mismatch.

    The module may have further buffers, further frozen parameters and second names for a parameter.

    parameters, buffers: the case's tensors, by name.
    frozen: the parameters that must not require a gradient. The module may keep them as buffers.
    tied: maps a second name to the name of the parameter that it must share.
    """
    own_parameters: dict[str, Tensor] = dict(module.named_parameters(remove_duplicate=False))
    own_buffers = dict(module.named_buffers(remove_duplicate=False))
    wanted = parameters | buffers
    trained = parameters.keys() - frozen
    own_state = own_parameters | own_buffers
    own = {name: (own_parameters if name in trained else own_state).get(name) for name in wanted}
    taken = {id(tensor) for tensor in own.values()}
    unmatched = {
        name: t for name, t in own_parameters.items() if id(t) not in taken and name not in tied
    }

    found: dict[str, Tensor] = {}
    first_names: dict[int, str] = {}  # by the tensor's id
    for name, tensor in own.items():
        if tensor is None:
            others = unmatched if name in trained else unmatched | own_buffers
            others = {key: t for key, t in others.items() if key not in wanted}
            _explain_absence(module, name, wanted[name], others, is_buffer=name in buffers)
        _check_shape_and_grad(name, tensor, wanted[name], is_trained=name in trained)
        if (first := first_names.setdefault(id(tensor), name)) != name:
            raise Fault(
                "parameter-shared", f"{first} and {name} are one tensor, but should be two."
            )
        found[name] = tensor
    for second, first in tied.items():
        if second in own_parameters and own_parameters[second] is not found.get(first):
            cause = f"{second} is a parameter of its own, but should be the very same as {first}."
            raise Fault("parameter-untied", cause)
    if extra := [name for name, tensor in unmatched.items() if tensor.requires_grad]:
        raise Fault("parameter-extra", f"The module should not have {_listed('parameter', extra)}.")
    return found


@contextmanager
def empty_as_nan() -> Iterator[None]:
    """Have `torch.empty` fill with NaN, so that uninitialised memory cannot pass for random."""
    before = torch.are_deterministic_algorithms_enabled()
    only_warned = torch.is_deterministic_algorithms_warn_only_enabled()
    # The public switch imports torch's compiler, which is slow.
    torch._C._set_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(before, warn_only=only_warned)


def check_random(name: str, tensor: Tensor) -> None:
    """Raise `Fault` unless the constructor could have drawn these values at random."""
    if not tensor.isfinite().all():
        raise Fault("parameter-not-random", f"{name} is never filled, or is not finite.")
    values = tensor.detach().unique().tolist()
    if values == [0] or (len(values) == 1 and tensor.numel() >= _MIN_ENTRIES_TO_DIFFER):
        cause = f"Every entry of {name} starts as {values[0]:.6g}, but each should be drawn."
        raise Fault("parameter-not-random", cause)


def _check_shape_and_grad(name: str, tensor: Tensor, wanted: Tensor, *, is_trained: bool) -> None:
    if tensor.shape != wanted.shape:
        cause = f"{name} has shape {tuple(tensor.shape)}, but should have {tuple(wanted.shape)}."
        raise Fault("parameter-misshapen", cause)
    if is_trained and not tensor.requires_grad:
        raise Fault("parameter-frozen", f"{name} should be trained, but requires no gradient.")
    if tensor.requires_grad and not is_trained:
        raise Fault("parameter-not-frozen", f"{name} should stay fixed, but requires a gradient.")


def _explain_absence(
    module: nn.Module, name: str, wanted: Tensor, unmatched: dict[str, Tensor], *, is_buffer: bool
) -> NoReturn:
    """Raise the `Fault` that best explains why the module has no parameter or buffer `name`.

    unmatched: the module's tensors that the case does not name. One may be it, misnamed.
    """
    kind = "buffer" if is_buffer else "parameter"
    found = lookup(module, name)
    if isinstance(found, Tensor):
        steps = name.split(".")
        for holder in (".".join(steps[:end]) for end in range(1, len(steps))):
            if isinstance(container := lookup(module, holder), list | tuple | dict):
                type_name = type(container).__name__
                cause = f"{holder} is a Python {type_name}, so the module cannot see {name}."
                raise Fault("parameter-unregistered", cause)
        what = "a buffer" if any(found is each for each in module.buffers()) else "a plain tensor"
        raise Fault("parameter-unregistered", f"{name} is {what}, but should be a {kind}.")
    if alike := [key for key, tensor in unmatched.items() if tensor.shape == wanted.shape]:
        # If no name is similar (gamma for weight, say), all of them tie, and the first is chosen.
        nearest = max(
            alike, key=lambda key: max(SequenceMatcher(None, key, name).ratio(), _MIN_SIMILARITY)
        )
        cause = f"The module has no {kind} {name}. It has {nearest}, of the same shape."
        raise Fault("parameter-misnamed", cause)
    has = [key for key, _ in (module.named_buffers() if is_buffer else module.named_parameters())]
    cause = f"The module has no {kind} {name}, of shape {tuple(wanted.shape)}."
    raise Fault("parameter-missing", f"{cause} It has {_listed(kind, has) if has else 'none'}.")


def _listed(kind: str, names: list[str]) -> str:
    """Return a phrase such as "the parameters a, b", cut short if there are many names."""
    shown = names[:_MAX_NAMES_LISTED]
    if len(names) > _MAX_NAMES_LISTED:
        shown.append("...")
    plural = "s" if len(names) > 1 else ""
    return f"the {kind}{plural} {', '.join(shown)}"
