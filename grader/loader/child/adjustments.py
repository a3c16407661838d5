"""Let right code that was written for another machine run on this one.

An adjustment makes each operation of torch slower, so none is made until the code has really failed
for want of it. The judge then grades the file afresh, in a child that makes it from the start.
"""

import re
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from grader.model.report import Adjustment
from grader.model.values import mapped

# For each adjustment, the texts of the errors that it prevents.
_ERRORS = {
    Adjustment.CPU: re.compile(r"CUDA|NVIDIA|\bMPS\b|\bcuda\b|\bmps\b|_cuda_|_mps_|accelerator"),
    Adjustment.MIXED_PRECISION: re.compile(
        r"(?is)(?=.*double|.*float64)(?=.*float).*(type|!=)",
    ),
}
_GPU = re.compile(r"(cuda|mps)(:\d+)?")
_WIDER = {torch.float32: torch.float64, torch.complex64: torch.complex128}
# What these ask of a GPU has no meaning on the CPU.
_NO_OPS = ("synchronize", "empty_cache", "set_device", "reset_peak_memory_stats")
_TENSOR_TYPES = ("Float", "Double", "Half", "Long", "Int", "Short", "Byte", "Bool")


def wanted_for(error: BaseException, text: str) -> Adjustment | None:
    """Return the adjustment that would prevent an error, which has this text."""
    if not isinstance(error, RuntimeError | AssertionError | TypeError | AttributeError):
        return None
    return next((each for each, pattern in _ERRORS.items() if pattern.search(text)), None)


def make(adjustments: Collection[str]) -> None:
    """Make these adjustments for the rest of the child's life."""
    if not adjustments:
        return
    if Adjustment.CPU in adjustments:
        _replace_gpu_functions()
    new_mode: Callable[[], Any] = partial(_Mode, adjustments)
    new_mode().__enter__()

    # A mode holds in one thread only, and is suspended during the backward pass.
    def enter_in_new_thread(*_: object) -> None:
        sys.setprofile(None)
        new_mode().__enter__()

    def apply(context: Any, *gradients: Any) -> Any:
        with new_mode():
            return real_apply(context, *gradients)

    threading.setprofile(enter_in_new_thread)
    backward: Any = torch.autograd.function.BackwardCFunction
    real_apply, backward.apply = backward.apply, apply
    torch.jit._state.disable()  # Scripted code would not pass through the mode.


class _Mode(TorchFunctionMode):
    """Intercepts each torch operation, to move it to the CPU or to retry it in one precision."""

    def __init__(self, adjustments: Collection[str]) -> None:
        super().__init__()
        self._is_on_cpu = Adjustment.CPU in adjustments
        self._is_mixed = Adjustment.MIXED_PRECISION in adjustments

    def __torch_function__(
        self, function: Any, _: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if self._is_on_cpu:
            function, args, kwargs = _on_cpu(function, args, kwargs)
        try:
            return function(*args, **kwargs)
        except RuntimeError as error:
            if not (self._is_mixed and wanted_for(error, str(error))):
                raise
            # An operation that writes into a float32 tensor would write into a copy of it.
            if _is_in_place(function) and args[0].dtype in _WIDER:
                return function(args[0], *mapped(_narrowed, args[1:]), **kwargs)
        return function(*mapped(_widened, args), **mapped(_widened, kwargs))


def _on_cpu(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any, Any]:
    """Return the call that does the same on the CPU."""
    name = getattr(function, "__name__", "")
    if name in ("cuda", "pin_memory"):
        return torch.Tensor.cpu, args[:1], {}
    if name == "device":
        args = ("cpu",) if args and _is_gpu(args[0]) else args
    elif name in ("to", "_parse_to"):
        args = tuple("cpu" if _is_gpu(each) else each for each in args)
    elif name == "type":
        args = tuple(each.replace(".cuda", "") if isinstance(each, str) else each for each in args)
    if _is_gpu(kwargs.get("device")):
        kwargs = kwargs | {"device": "cpu"}
    return function, args, {key: value for key, value in kwargs.items() if key != "pin_memory"}


def _is_gpu(device: object) -> bool:
    """Say whether a `device` argument means a GPU. A bare number is the index of one."""
    is_named = isinstance(device, str | torch.device) and _GPU.fullmatch(str(device))
    return bool(is_named) or type(device) is int


def _replace_gpu_functions() -> None:
    """Replace what asks for a GPU without passing through the mode."""
    for name in _NO_OPS:
        for home in (torch.cuda, torch.mps):
            setattr(home, name, lambda *_, **__: None)
    vars(torch.cuda).update(
        current_device=lambda: 0, get_device_name=lambda *_: "CPU", device=nullcontext
    )
    for name in _TENSOR_TYPES:
        setattr(torch.cuda, f"{name}Tensor", getattr(torch, f"{name}Tensor"))
    vars(torch)["Generator"] = _Generator
    vars(torch)["set_default_device"] = lambda device: None
    # This decides where each tensor of a checkpoint goes, and `torch.load` asks it first.
    torch.serialization.register_package(0, lambda _: None, lambda storage, _: storage)


class _AnyGenerator(type(torch.Generator)):  # type: ignore[misc]
    """Makes `isinstance(x, torch.Generator)` true of real generators, once that is replaced."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch._C.Generator)


class _Generator(torch._C.Generator, metaclass=_AnyGenerator):
    """Stands in for `torch.Generator`, and makes one on the CPU whatever device is asked for."""

    def __new__(cls, device: object = None) -> Any:
        return torch._C.Generator()


def _is_in_place(function: Any) -> bool:
    name = getattr(function, "__name__", "")
    return name == "__setitem__" or (name.endswith("_") and not name.endswith("__"))


def _widened(value: Any) -> Any:
    is_narrow = isinstance(value, torch.Tensor) and value.dtype in _WIDER
    return value.to(_WIDER[value.dtype]) if is_narrow else value


def _narrowed(value: Any) -> Any:
    is_wide = isinstance(value, torch.Tensor) and value.dtype is torch.float64
    return value.float() if is_wide else value
