"""Run the author's reference on inputs that have no declared types yet, and say what it did."""

import copy
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import torch

from grader.authoring.from_file.child.snapshots import is_same, snapshot, tensors_in
from grader.drivers import module_state
from grader.runner.child.seeding import seed


def run(reference: ModuleType, calling: dict[str, Any], action: str, *arguments: Any) -> Any:
    """Do the action "call" or "build". `calling` is a `subject.Calling`, as a dict."""
    act: Any = {"call": _call, "build": _build}[action]
    before = torch.get_default_dtype()
    try:
        with np.errstate(all="ignore"):
            return act(reference, calling, *arguments)
    finally:
        torch.set_default_dtype(before)


def _call(
    reference: ModuleType, calling: dict[str, Any], inputs: dict[str, Any], options: dict[str, Any]
) -> dict[str, Any]:
    """Make one call, and return the fields of a `subject.Trial`."""
    reached = vars(reference).setdefault("_reached", set())
    reached.clear()
    target, module = getattr(reference, calling["name"]), None
    if calling["has_driver"]:
        target, inputs = sys.modules["_problem_driver"].run, {"submission": reference} | inputs
    elif calling["constructor"] is not None:
        given = {name: inputs.pop(name) for name in calling["constructor"] if name in inputs}
        if any(tensor.dtype == torch.float64 for tensor in tensors_in([given, inputs])):
            torch.set_default_dtype(torch.float64)
        seed()
        target = module = _with_drawn_parameters(_bound(target, given, calling)())
        module.train(options["training"])
    elif isinstance(target, type):
        target = target.apply  # type: ignore[attr-defined]
    seed(options["seed"])
    for _ in range(options["earlier_calls"]):
        _bound(target, copy.deepcopy(inputs), calling)()

    # Adding zero gives a tensor that is no leaf, and so may be changed in place.
    tracked = {
        k: v.requires_grad_()
        for k, v in inputs.items()
        if options["gradients"] and _is_float_tensor(v)
    }
    inputs |= {name: leaf + 0 for name, leaf in tracked.items()}
    before = snapshot([inputs, _buffers(module)])
    result = _bound(target, inputs, calling)()
    after = snapshot([inputs, _buffers(module)])
    changed, buffers = (
        [name for name in new if not is_same(new[name], old.get(name))]
        for old, new in zip(before, after, strict=True)
    )
    parameters = [each for each in module.parameters() if each.requires_grad] if module else []
    outputs = [each for each in tensors_in(result) if each.requires_grad]
    if options["gradients"] and outputs:
        torch.stack([each.sum() for each in outputs]).sum().backward()
    differentiable = [name for name, leaf in tracked.items() if leaf.grad is not None]
    if any(each.grad is not None for each in parameters):
        differentiable.append("parameters")
    return {
        "result": snapshot(result),
        "changed": {name: after[0][name] for name in changed},
        "changed_buffers": buffers,
        "differentiable": differentiable,
        "reached": sorted(reached),
        "weights": sum(each.numel() for each in module.parameters()) if module else 0,
    }


def _is_float_tensor(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def _bound(function: Any, given: dict[str, Any], calling: dict[str, Any]) -> Callable[[], Any]:
    """Bind the arguments by name, except for those that can only be passed by position."""
    by_position = [given[name] for name in calling["by_position"] if name in given]
    by_name = {name: value for name, value in given.items() if name not in calling["by_position"]}
    return lambda: function(*by_position, **by_name)


def _buffers(module: torch.nn.Module | None) -> dict[str, torch.Tensor]:
    """Return the float buffers that a module saves. Others are caches or counters."""
    if not module:
        return {}
    saved = module.state_dict().keys()
    return {k: v for k, v in module.named_buffers() if k in saved and v.is_floating_point()}


def _with_drawn_parameters(module: torch.nn.Module) -> torch.nn.Module:
    """Give the module random parameters, the same each time. Zeros would hide parts of it."""
    module_state.convert(module, torch.get_default_dtype())
    generator = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.uniform_(-0.5, 0.5, generator=generator)
    return module


def _build(
    reference: ModuleType, calling: dict[str, Any], candidates: list[dict[str, Any]], enough: int
) -> dict[str, Any]:
    """Build the module with each set of arguments in turn, until enough have worked.

    Return the fields of a `subject.Built` for each, and the last error.
    """
    built, failure = [], ""
    for index, given in enumerate(candidates):
        try:
            # The second one shows which values are drawn at random.
            module, again = (
                _bound(getattr(reference, calling["name"]), copy.deepcopy(given), calling)()
                for _ in range(2)
            )
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
            continue
        # A tied parameter has several names, of which `named_parameters` gives only the first.
        parameters, buffers = dict(module.named_parameters()), _buffers(module)
        first_names = {id(tensor): key for key, tensor in parameters.items()}
        every_name = module.named_parameters(remove_duplicate=False)
        state, other = snapshot(parameters | buffers), snapshot(again.state_dict())
        built.append(
            {
                "index": index,
                "parameters": {key: state[key] for key in parameters},
                "buffers": {key: state[key] for key in buffers},
                "random": [key for key in state if not is_same(state[key], other.get(key))],
                "tied": {key: first_names[id(t)] for key, t in every_name if key not in parameters},
                "frozen": [key for key, tensor in parameters.items() if not tensor.requires_grad],
            }
        )
        if len(built) == enough:
            break
    return {"built": built, "failure": failure}
