"""Get small inputs from a file in KernelBench's convention, whose own run to gigabytes.

The file's own `get_inputs` is run, with smaller numbers in place of the large ones in its text. So
the inputs keep whatever structure it gives them, such as symmetry or a range of labels.
"""

import ast
import copy
import math
from types import ModuleType
from typing import Any

import numpy as np
import torch

from grader.model.values import leaves

_LARGEST_KEPT = 8  # Numbers up to this, such as a kernel's size or a stride, stay as they are.
# The numbers to put in place of the larger ones. Later rows suit more layers and more groups.
_REPLACEMENTS = ((5, 6, 7, 9, 10, 12), (6, 8, 10, 12, 14, 16), (8, 12, 16, 24, 32), (8, 16, 32, 64))
_TRIES = 12  # with each row
_MAX_NUMBERS = 2_000_000  # in the inputs of one try


def small_inputs(text: str, reference: ModuleType) -> tuple[list[Any], list[Any]]:
    """Return arguments for `Model` and for its `forward`. Raises the last error if none work."""
    statements = ast.parse(text).body
    outside = ast.Module([each for each in statements if not isinstance(each, ast.ClassDef)], [])
    inside = {
        node.value for each in statements if isinstance(each, ast.ClassDef) for node in _large(each)
    }
    numbers = {node.value for node in _large(outside)}
    rng = np.random.default_rng(0)
    failure: Exception = ValueError("get_inputs() cannot be made small")
    # A number that the model itself spells out may have to stay.
    for changed in dict.fromkeys((tuple(sorted(numbers)), tuple(sorted(numbers - inside)))):
        for row in _REPLACEMENTS:
            for attempt in range(_TRIES):
                is_distinct = len(changed) <= len(row) and attempt < _TRIES / 2
                drawn = rng.choice(row, len(changed), replace=not is_distinct).tolist()
                smaller = dict(zip(changed, drawn if attempt % 2 else sorted(drawn), strict=True))
                try:
                    return _tried(outside, smaller, reference)
                except Exception as error:
                    failure = error
    raise failure


def _large(tree: ast.AST) -> list[Any]:
    """Return the nodes of the int literals that may be sizes to shrink."""
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node for node in constants if type(node.value) is int and node.value > _LARGEST_KEPT]


def _tried(
    outside: ast.Module, smaller: dict[int, int], reference: ModuleType
) -> tuple[list[Any], list[Any]]:
    """Return the arguments that these replacements give, once the model has run on them."""
    tree = copy.deepcopy(outside)
    for node in _large(tree):
        node.value = smaller.get(node.value, node.value)
    namespace: dict[str, Any] = {"__name__": "kernelbench"}
    exec(compile(tree, "kernelbench", "exec"), namespace)
    init, inputs = namespace["get_init_inputs"](), namespace["get_inputs"]()
    shapes = (leaf.shape for _, leaf in leaves(inputs) if isinstance(leaf, torch.Tensor))
    if sum(map(math.prod, shapes)) > _MAX_NUMBERS:
        raise ValueError("get_inputs() cannot be made small")
    with torch.no_grad():
        reference.Model(*copy.deepcopy(init))(*copy.deepcopy(inputs))
    return init, inputs
