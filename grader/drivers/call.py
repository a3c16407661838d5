"""Make the call that `grader/pack/call.py` describes: build a module, run it, take gradients.

`settings` is that file's `Call.settings`, and a `case` holds one case's inputs by name.
"""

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

# These read torch's error about a tensor that was changed in place. The second finds the operation
# that made the tensor, unless it is an internal one that the learner would not recognise.
_IN_PLACE_ERROR = "modified by an inplace operation"
_MADE_BY = re.compile(r"output \d+ of (?!torch::|AsStrided|Copy)(\w+?)(?:Backward\d*)?,")


@torch.enable_grad()  # The file's top level may have turned gradients off.
def run(answer: ModuleType, settings: dict[str, Any], *values: Any) -> Any:
    """Run one case, and return what is compared. An `Opaque` value is an argument left out."""
    pairs = zip(settings["inputs"], values, strict=True)
    case = {name: value for name, value in pairs if not isinstance(value, Opaque)}
    target = getattr(answer, settings["name"])
    if "module" not in settings:
        if isinstance(target, type) and issubclass(target, torch.autograd.Function):
            target = target.apply
        return _forward_and_backward(target, settings, case, {}, {})
    # The default dtype is changed, so that any tensor that the module creates matches the case's.
    before, dtype = torch.get_default_dtype(), _module_dtype(case, settings["module"]["dtype"])
    torch.set_default_dtype(dtype)
    try:
        return _run_module(target, settings, case)
    finally:
        torch.set_default_dtype(before)


def _module_dtype(case: dict[str, Any], result_dtype: str) -> torch.dtype:
    """Return the dtype of the first float parameter or input, in which to run the module.

    If there is none, return the wider of the result's dtype and torch's default.
    """
    floats = (t for t in _tensors([case.get("parameters"), case]) if t.is_floating_point())
    least = torch.promote_types(getattr(torch, result_dtype), torch.get_default_dtype())
    return next((tensor.dtype for tensor in floats), least)


def _run_module(build: Callable[..., Any], settings: dict[str, Any], case: dict[str, Any]) -> Any:
    """Build the module, check its state against the case's, load that state, and run it."""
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
    frozen = _matching(parameters, declared["frozen"])
    own = module_state.match_state(module, parameters, buffers, frozen, declared["tied"])
    for name, tensor in _matching(own, declared["random"]).items():
        module_state.check_random(name, tensor)
    initial = {name: t.detach().clone() for name, t in _matching(own, declared["initial"]).items()}
    with torch.no_grad():
        for name, value in (parameters | buffers).items():
            own[name].copy_(value)
    mode = declared["mode"]
    module.train(case["training"] if mode == "either" else mode == "train")
    trained = {name: own[name] for name in parameters}
    result = _forward_and_backward(
        module, settings, case, trained, {"initial": initial, "buffers": {}}
    )
    if "buffers" in settings["parts"]:  # Look them up again, as the call may have replaced them.
        result["buffers"] = {name: module_state.lookup(module, name) for name in buffers}
    return result


def _forward_and_backward(
    function: Callable[..., Any],
    settings: dict[str, Any],
    case: dict[str, Any],
    parameters: dict[str, Tensor],
    parts: dict[str, Any],
) -> Any:
    """Call the function, and send the case's `dout` back through it if gradients are graded.

    Return its output alone or, if `settings["parts"]` names more, a dict of "out" and those parts.

    parameters: the module's own tensors, by name.
    parts: the other parts that may be returned, to which this adds "changed" and "grads".
    """
    given = {name: case[name] for name in settings["forward"] if case.get(name) is not None}
    wanted = partial(_matching, patterns=settings["gradients"])
    leaves = _map_tensors(_track_gradient, wanted(given)) | wanted(parameters)
    for leaf in _tensors(leaves):
        leaf.grad = None
    out = _with_arguments(function, settings["forward"], settings, case)()
    if settings["gradients"]:
        _backward(out, case["dout"])
    grads = _map_tensors(
        lambda leaf: torch.zeros_like(leaf) if leaf.grad is None else leaf.grad, leaves
    )
    changed = {name: case[name] for name in settings["changes"] if name in case}
    parts = parts | {"changed": changed, "grads": grads}
    if not settings["parts"]:
        return out
    return {"out": out} | {key: parts[key] for key in settings["parts"]}


def _track_gradient(argument: Tensor) -> Tensor:
    """Return a new leaf tensor that will collect the argument's gradient.

    The argument itself is not made the leaf, since torch forbids changing a leaf in place.
    """
    leaf = argument.clone().requires_grad_()
    argument.copy_(leaf)
    return leaf


def _backward(out: Any, dout: Any) -> None:
    """Backpropagate `dout` from `out`. Raises `Fault` if an in-place change prevents that."""
    # This goes through a scalar, because `out.backward(dout)` makes torch import a slow module.
    with torch.enable_grad():
        terms = [(part * upstream).sum() for part, upstream in _paired(out, dout)]
        try:
            if terms:
                sum(terms[1:], terms[0]).backward()
        except RuntimeError as error:
            if _IN_PLACE_ERROR not in str(error):
                raise
            made = _MADE_BY.search(str(error))
            what = f"the result of {made[1].lower()}" if made else "a tensor"
            cause = f"The backward pass needs {what}, which was changed in place."
            raise Fault("in-place-breaks-backward", cause) from None


def _paired(out: Any, dout: Any) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield each differentiable tensor of `out` with its upstream gradient from `dout`.

    A part of the wrong type or shape is skipped, because the judge explains that better.
    """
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
    """Bind those of the named arguments that the case has, by keyword where declared so."""
    given = {name: case[name] for name in names if name in case}
    keywords = {name: given.pop(name) for name in settings["keywords"] if name in given}
    return partial(function, *given.values(), **keywords)


def _matching(named: dict[str, Any], patterns: list[str]) -> dict[str, Any]:
    """Return the items whose names match one of the regular expressions in full."""
    return {k: value for k, value in named.items() if any(re.fullmatch(p, k) for p in patterns)}


def _map_tensors(change: Callable[[Tensor], Any], tree: Any) -> Any:
    return mapped(lambda item: change(item) if isinstance(item, Tensor) else item, tree)


def _tensors(tree: Any) -> list[Tensor]:
    return [part for _, part in walk(tree) if isinstance(part, Tensor)]
