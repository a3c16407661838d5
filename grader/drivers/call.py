"""Makes the call that `pack/call.py` describes: builds a module, and runs it forward and back."""

import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn

from grader.drivers import module_state
from grader.model.faults import Fault
from grader.model.values import Opaque, mapped, walk

_OVERWRITTEN = "modified by an inplace operation"
_MADE_BY = re.compile(r"output \d+ of (?!torch::|AsStrided|Copy)(\w+?)(?:Backward\d*)?,")


@torch.enable_grad()  # a demo in the file may have turned it off
def run(answer: ModuleType, settings: dict[str, Any], *values: Any) -> Any:
    pairs = zip(settings["inputs"], values, strict=True)
    case = {name: value for name, value in pairs if not isinstance(value, Opaque)}
    target = getattr(answer, settings["name"])
    if "module" not in settings:
        return _both_ways(target, settings, case, {}, {})
    # As if the whole program ran in this dtype: a tensor that the module makes then suits it.
    before, dtype = torch.get_default_dtype(), _dtype(case, settings["module"]["dtype"])
    torch.set_default_dtype(dtype)
    try:
        return _run_module(target, settings, case)
    finally:
        torch.set_default_dtype(before)


def _dtype(case: dict[str, Any], of_result: str) -> torch.dtype:
    floats = (t for t in _tensors([case.get("parameters"), case]) if t.is_floating_point())
    least = torch.promote_types(getattr(torch, of_result), torch.get_default_dtype())
    return next((tensor.dtype for tensor in floats), least)


def _run_module(build: Callable[..., Any], settings: dict[str, Any], case: dict[str, Any]) -> Any:
    declared = settings["module"]
    with module_state.empty_as_nan() if declared["random"] else nullcontext():
        module = _with_arguments(build, declared["constructor"], settings, case)()
    if not isinstance(module, nn.Module):
        cause = f"{settings['name']}(...) is of type {type(module).__name__}, not an nn.Module."
        raise Fault("not-a-module", cause)
    parameters, buffers = (
        {name: value for name, value in case.get(key, {}).items() if value is not None}
        for key in ("parameters", "buffers")
    )
    module_state.convert(module, torch.get_default_dtype())
    frozen = _chosen(parameters, declared["frozen"])
    own = module_state.matched(module, parameters, buffers, frozen, declared["tied"])
    for name, tensor in _chosen(own, declared["random"]).items():
        module_state.check_drawn(name, tensor)
    initial = {name: t.detach().clone() for name, t in _chosen(own, declared["initial"]).items()}
    with torch.no_grad():
        for name, value in (parameters | buffers).items():
            own[name].copy_(value)
    module.train(case["training"] if declared["mode"] == "either" else declared["mode"] == "train")
    trained = {name: own[name] for name in parameters}
    result = _both_ways(module, settings, case, trained, {"initial": initial, "buffers": {}})
    if "buffers" in settings["parts"]:  # the call may have replaced them
        result["buffers"] = {name: module_state.reach(module, name) for name in buffers}
    return result


def _both_ways(
    function: Callable[..., Any],
    settings: dict[str, Any],
    case: dict[str, Any],
    parameters: dict[str, Tensor],
    parts: dict[str, Any],
) -> Any:
    given = {name: case[name] for name in settings["forward"] if case.get(name) is not None}
    wanted = partial(_chosen, patterns=settings["gradients"])
    leaves = _each(_tracked, wanted(given)) | wanted(parameters)
    for leaf in _tensors(leaves):
        leaf.grad = None
    out = _with_arguments(function, settings["forward"], settings, case)()
    if settings["gradients"]:
        _backward(out, case["dout"])
    grads = _each(lambda leaf: torch.zeros_like(leaf) if leaf.grad is None else leaf.grad, leaves)
    parts = parts | {"grads": grads}
    return (
        {"out": out} | {key: parts[key] for key in settings["parts"]} if settings["parts"] else out
    )


def _tracked(argument: Tensor) -> Tensor:
    """A leaf behind the argument, which can then be changed in place, as a layer's input can."""
    leaf = argument.clone().requires_grad_()
    argument.copy_(leaf)
    return leaf


def _backward(out: Any, dout: Any) -> None:
    # Through a scalar, as `out.backward(dout)` would have torch import a slow module.
    with torch.enable_grad():
        terms = [(part * upstream).sum() for part, upstream in _paired(out, dout)]
        try:
            if terms:
                sum(terms[1:], terms[0]).backward()
        except RuntimeError as error:
            if _OVERWRITTEN not in str(error):
                raise
            made = _MADE_BY.search(str(error))
            what = f"the result of {made[1].lower()}" if made else "a tensor"
            cause = f"The backward pass needs {what}, which was changed in place."
            raise Fault("in-place-breaks-backward", cause) from None


def _paired(out: Any, dout: Any) -> Iterator[tuple[Tensor, Tensor]]:
    """Parts of the wrong form are passed over: the judge has better words for those."""
    if isinstance(out, Tensor) and isinstance(dout, Tensor):
        if out.requires_grad and out.is_floating_point() and out.shape == dout.shape:
            yield out, dout
    elif isinstance(out, dict) and isinstance(dout, dict):
        for key in dout:
            yield from _paired(out.get(key), dout[key])
    elif isinstance(out, list | tuple) and isinstance(dout, list | tuple):
        for pair in zip(out, dout, strict=False):
            yield from _paired(*pair)


def _with_arguments(
    function: Callable[..., Any], names: list[str], settings: dict[str, Any], case: dict[str, Any]
) -> Callable[[], Any]:
    given = {name: case[name] for name in names if name in case}
    keywords = {name: given.pop(name) for name in settings["keywords"] if name in given}
    return partial(function, *given.values(), **keywords)


def _chosen(named: dict[str, Any], patterns: list[str]) -> dict[str, Any]:
    return {k: value for k, value in named.items() if any(re.fullmatch(p, k) for p in patterns)}


def _each(change: Callable[[Tensor], Any], tree: Any) -> Any:
    return mapped(lambda item: change(item) if isinstance(item, Tensor) else item, tree)


def _tensors(tree: Any) -> list[Tensor]:
    return [part for _, part in walk(tree) if isinstance(part, Tensor)]
