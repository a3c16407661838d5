"""Helpers for a problem's `driver.py`. docs/drivers.md shows them in use.

A driver makes the calls to an answer that is more than one function. It runs in a sandboxed child,
which cannot read this file, so the child imports it beforehand.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Results = dict[str, Any]
Named = Callable[..., Results]  # a function that returns its results in a dict, by name


def returning(submission: Any, function: str, *names: str) -> Named:
    """Wrap a function of the submission, so that it returns its results in a dict by these names.

    With several names, the function must return a tuple or a list of that length. Otherwise the
    wrapper raises a TypeError that tells the learner so.
    """

    def named(*arguments: Any) -> Results:
        results = getattr(submission, function)(*arguments)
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


def _different_argument(argument: Any) -> Any:
    """Return an argument for the extra forward call, which shares no memory with the given one.

    An array is reversed, and halved if it holds floats. That keeps its signs and adds no tie, so
    the argument is likely to stay valid. Anything else is copied.
    """
    if not isinstance(argument, np.ndarray):
        return copy.deepcopy(argument)
    return np.flip(argument / 2 if argument.dtype.kind == "f" else argument).copy()


def _copy_if_array(output: Any) -> Any:
    return output.copy() if isinstance(output, np.ndarray) else output


def _describe(results: Any) -> str:
    """Say what a function returned, for a message: "a tuple of 3", "None" or "one ndarray"."""
    if isinstance(results, tuple | list):
        return f"a {type(results).__name__} of {len(results)}"
    return "None" if results is None else f"one {type(results).__name__}"
