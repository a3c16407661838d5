"""Helpers for a problem's `driver.py`. docs/drivers.md shows them in use.

A driver makes the calls to an answer that is more than one function. It runs in a sandboxed child,
which cannot read this file, so the child imports it beforehand.
"""

import copy
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from grader.model.faults import Fault
from grader.model.values import leaves, mapped

Results = dict[str, Any]
Named = Callable[..., Results]  # a function that returns its results in a dict, by name


def returning(submission: Any, function: str, *names: str) -> Named:
    """Wrap a function of the submission, so that it returns its results in a dict by these names.

    With several names, the function must return a tuple or a list of that length. Otherwise the
    wrapper raises a TypeError that tells the learner so. A static method is named as `Class.name`.
    """

    def named(*arguments: Any) -> Results:
        results = attrgetter(function)(submission)(*arguments)
        if len(names) == 1:
            return {names[0]: results}
        # Plain unpacking would mistake an array of two rows for a pair.
        if not isinstance(results, tuple | list) or len(results) != len(names):
            wanted = ", ".join(names)
            raise TypeError(
                f"{function} must return ({wanted}), but returned {_describe(results)}."
            )
        return dict(zip(names, results, strict=True))

    return named


def both_passes(
    forward: Named, inputs: Sequence[Any], backward: Named, upstream: Sequence[Any]
) -> Results:
    """Run a forward and a backward pass, and return the results of both, without the "cache".

    The calls are `forward(*inputs)` and `backward(*upstream, cache)`. As in a network, another
    forward call comes between the two, which spoils any state that is kept outside the cache.
    Either function may change whatever it is given.
    """
    others = [_different_argument(each) for each in inputs]
    outputs = forward(*inputs)
    cache = outputs.pop("cache")
    # The cache may hold an output, which the backward pass is free to overwrite.
    outputs = {name: _copy_if_array(each) for name, each in outputs.items()}
    forward(*others)
    return outputs | backward(*upstream, cache)


def replay(
    build: Callable[..., Any],
    init: dict[str, Any],
    calls: Sequence[dict[str, Any]],
    *,
    results: Sequence[str] = (),
    changes: Sequence[str] = (),
    attributes: Sequence[str] = (),
    grads: bool = False,
) -> list[Results]:
    """Build an object with `build(**init)`, make the calls on it, and return what each one did.

    calls: each is a dict. "_set" holds attributes to assign first, by their dotted names. "_grads"
        holds a `.grad`, or None, for each float tensor in `init`. Any other key is the name of a
        method, and holds its arguments by name.
    results: the methods whose results are returned, under their own names.
    changes: the arguments, of the constructor or of a method, to return as each call leaves them.
    attributes: those of the object to return after each call. One that it lacks is None.
    grads: also return the `.grad` of each float tensor in `init`, with zeros for None.
    """
    tensors = [each for _, each in leaves(init) if _is_tensor(each) and each.is_floating_point()]
    for tensor in tensors if any("_grads" in call for call in calls) else ():
        tensor.requires_grad_()
    instance, done = build(**init), []
    for call in calls:
        for name, value in call.get("_set", {}).items():
            _assign(instance, name, value)
        for tensor, grad in zip(tensors, call.get("_grads", ()), strict=False):
            tensor.grad = grad
        for method, arguments in call.items():
            if method in ("_set", "_grads"):
                continue
            result = getattr(instance, method)(**arguments)
            found = {method: result} if method in results else {}
            found |= {name: each for name, each in (init | arguments).items() if name in changes}
            found |= {name: _attribute(instance, name) for name in attributes}
            if grads:
                found["_grads"] = [
                    t.new_zeros(t.shape) if t.grad is None else t.grad for t in tensors
                ]
            done.append(mapped(_copy_if_array, found))  # A later call may change them.
    return done


def _attribute(instance: Any, name: str) -> Any:
    """Return what lies at a dotted name, in which a number is an index, or None if nothing does."""
    for step in filter(None, name.split(".")):
        is_index = step.isdigit() and hasattr(instance, "__len__") and int(step) < len(instance)
        instance = instance[int(step)] if is_index else getattr(instance, step, None)
    return instance


def _assign(instance: Any, name: str, value: Any) -> None:
    """Set an attribute. A tensor is filled in place, so that it stays a parameter if it is one."""
    holder, _, last = name.rpartition(".")
    old = _attribute(instance, name)
    if name == "training" and hasattr(instance, "train"):
        instance.train(value)
    elif old is None and holder:
        raise Fault("parameter-missing", f"The object has no {name}.")
    elif not (_is_tensor(old) and _is_tensor(value)):
        setattr(_attribute(instance, holder), last, value)
    elif old.shape == value.shape:
        old.data = value
    else:
        cause = f"{name} has shape {tuple(old.shape)}, but should have {tuple(value.shape)}."
        raise Fault("parameter-misshapen", cause)


def _is_tensor(value: Any) -> bool:
    return hasattr(value, "requires_grad_") and hasattr(value, "shape")


def _different_argument(argument: Any) -> Any:
    """Return an argument for the extra forward call, which shares no memory with the given one.

    An array is reversed, and halved if it holds floats. That keeps its signs and adds no tie, so
    the argument is likely to stay valid. Anything else is copied.
    """
    if _is_tensor(argument):
        halved = argument / 2 if argument.is_floating_point() else argument
        return halved.flip(tuple(range(argument.ndim)))
    if not isinstance(argument, np.ndarray):
        return copy.deepcopy(argument)
    return np.flip(argument / 2 if argument.dtype.kind == "f" else argument).copy()


def _copy_if_array(output: Any) -> Any:
    if _is_tensor(output):
        return output.detach().clone()
    return output.copy() if isinstance(output, np.ndarray) else output


def _describe(results: Any) -> str:
    """Say what a function returned, for a message: "a tuple of 3", "None" or "one ndarray"."""
    if isinstance(results, tuple | list):
        return f"a {type(results).__name__} of {len(results)}"
    return "None" if results is None else f"one {type(results).__name__}"
