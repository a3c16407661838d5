"""The arrays on a line that raised, and which of their sizes do not fit together."""

import ast
import re
from collections.abc import Iterator, Sequence
from types import TracebackType
from typing import Any

import executing
import numpy as np
import torch

_MOST_ARRAYS = 8
_MOST_ITEMS = 100_000  # in an array that is worked with again
_MAGIC = re.compile(r"^(\s*)[%!].*")
_PRODUCTS = ("dot", "matmul", "mm", "bmm")
_ELEMENTWISE = ("add", "subtract", "multiply", "divide", "maximum", "minimum", "masked_fill")
# Calls that change nothing, so that it is safe to make them a second time.
_PURE = {
    *(*_PRODUCTS, *_ELEMENTWISE, "reshape", "view", "transpose", "permute", "swapaxes", "t"),
    *("flatten", "ravel", "squeeze", "unsqueeze", "contiguous", "size", "sum", "mean", "var"),
    *("std", "max", "min", "amax", "exp", "log", "sqrt", "rsqrt", "tanh", "sigmoid", "softmax"),
}
Shape = tuple[int, ...]


def explain(place: TracebackType) -> list[str]:
    """Lines to put under the code. It is only a help, so a failure gives none."""
    try:
        frame = place.tb_frame
        names = frame.f_globals | dict(frame.f_locals)
        variables, failed = _code_at(place)
        arrays = list(dict(_arrays(variables, names)).items())[:_MOST_ARRAYS]
    except Exception:
        return []
    pad = max((len(name) for name, _ in arrays), default=0)
    told = [f"{name:<{pad}}  {_shape(array)} {_dtype(array)}" for name, array in arrays]
    try:
        is_small = all(_size(array) <= _MOST_ITEMS for _, array in arrays)
        clash = _clash(failed, names) if is_small and failed else None
    except Exception:
        clash = None
    return [*told, clash] if clash else told


class _Source(executing.Source):
    """Lets `executing` parse a notebook's cell, by putting `pass` in place of each magic."""

    def __init__(self, filename: str, lines: Sequence[str]) -> None:
        super().__init__(filename, lines)
        if self.tree is None:
            super().__init__(filename, [_MAGIC.sub(r"\1pass", line) for line in lines])


def _code_at(place: TracebackType) -> tuple[list[ast.expr], ast.AST | None]:
    """Return the variables and attributes on the lines that raised, and the very node that did."""
    found = _Source.executing(place)
    failed: Any = found.node
    if isinstance(failed, ast.Subscript) and isinstance(failed.ctx, ast.Store):
        failed = failed.parent  # type: ignore[attr-defined] # `executing` adds this.
    first = failed.lineno if failed else place.tb_lineno
    last = failed.end_lineno if failed else place.tb_lineno
    variables = [
        node
        for statement in found.statements or ()
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.Attribute) and first <= node.lineno <= last
        if isinstance(node.ctx, ast.Load) or isinstance(statement, ast.AugAssign)
    ]
    return sorted(variables, key=lambda node: (node.lineno, node.col_offset)), failed


def _arrays(variables: list[ast.expr], names: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the text and the value of each variable that holds a tensor or an array."""
    for node in variables:
        value = _looked_up(node, names)
        if isinstance(value, torch.Tensor | np.ndarray):
            yield ast.unparse(node)[:40], value


def _looked_up(node: ast.expr, names: dict[str, Any]) -> Any:
    """A variable, or what an object stores. No property is run."""
    if isinstance(node, ast.Attribute):
        own = getattr(_looked_up(node.value, names), "__dict__", {})
        stores = [own, *(own.get(each, {}) for each in ("_parameters", "_buffers", "_modules"))]
        return next((store[node.attr] for store in stores if node.attr in store), None)
    return names.get(node.id) if isinstance(node, ast.Name) else None


def _clash(failed: ast.AST, names: dict[str, Any]) -> str | None:
    match failed:
        case (
            ast.BinOp(left=one, op=op, right=other) | ast.AugAssign(target=one, op=op, value=other)
        ):
            is_product = isinstance(op, ast.MatMult)
        case ast.Compare(left=one, comparators=[other]) | ast.Assign(targets=[one], value=other):
            is_product = False
        case ast.Call(func=ast.Attribute(value=owner, attr=name), args=given) if (
            name in _PRODUCTS or name in _ELEMENTWISE
        ):
            is_method = not isinstance(_looked_up(owner, names), type(np))
            one, other, *_ = [owner, *given] if is_method else given
            is_product = name in _PRODUCTS
        case _:
            return None
    left, right = (_shape(_value(each, names)) for each in (one, other))
    pairs = [(-1, -2 if len(right) > 1 else -1)] if is_product else []
    first = 3 if is_product else 1
    pairs += [(-axis, -axis) for axis in range(first, min(len(left), len(right)) + 1)]
    for index, (here, there) in enumerate(pairs):
        may_stretch = not (is_product and index == 0) and 1 in (left[here], right[there])
        if left[here] != right[there] and not may_stretch:
            sides = [
                f"axis {len(shape) + axis} of {ast.unparse(node)[:60]}, which is {shape}"
                for node, shape, axis in ((one, left, here), (other, right, there))
            ]
            return f"The sizes {left[here]} and {right[there]} clash: {sides[0]}, and {sides[1]}."
    return None


def _value(node: ast.expr, names: dict[str, Any]) -> Any:
    for part in ast.walk(node):
        is_impure = isinstance(part, ast.Call) and getattr(part.func, "attr", "") not in _PURE
        if is_impure or isinstance(part, ast.comprehension | ast.NamedExpr | ast.Lambda):
            raise ValueError
    with np.errstate(all="ignore"):
        return eval(ast.unparse(node), names)


def _shape(array: Any) -> Shape:
    return tuple(array.shape)


def _size(array: Any) -> int:
    return int(np.prod(_shape(array)))


def _dtype(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")[:20]
