"""Lists the arrays on a line that raised, and says which of their sizes do not fit together."""

import ast
import re
from collections.abc import Iterator, Sequence
from types import TracebackType
from typing import Any

import executing
import numpy as np
import torch

_MOST_ARRAYS = 8  # that are listed
# To find a mismatch, the operands are evaluated again. That takes the submission's time and memory,
# so it is not done if a listed array has more items than this.
_MOST_ITEMS = 100_000
# Texts that the code chooses are cut to these numbers of characters.
_LONGEST_NAME = 40
_LONGEST_OPERAND = 60
_LONGEST_DTYPE = 20
_MAGIC = re.compile(r"^(\s*)[%!].*")  # a notebook's line such as `%time` or `!pip`
_PRODUCTS = ("dot", "matmul", "mm", "bmm")
_ELEMENTWISE = ("add", "subtract", "multiply", "divide", "maximum", "minimum", "masked_fill")
# Calls that change nothing, so that it is safe to make them a second time.
_PURE = {
    *(*_PRODUCTS, *_ELEMENTWISE, "reshape", "view", "transpose", "permute", "swapaxes", "t"),
    *("flatten", "ravel", "squeeze", "unsqueeze", "contiguous", "size", "sum", "mean", "var"),
    *("std", "max", "min", "amax", "exp", "log", "sqrt", "rsqrt", "tanh", "sigmoid", "softmax"),
}
Shape = tuple[int, ...]


def explain(entry: TracebackType) -> list[str]:
    """Return lines to show under a frame's code: each array's shape and dtype, and any mismatch.

    These are only a help, so whatever cannot be worked out is left out, and nothing is raised.
    """
    try:
        frame = entry.tb_frame
        names = frame.f_globals | dict(frame.f_locals)
        variables, failed = _code_at(entry)
        arrays = list(dict(_arrays(variables, names)).items())[:_MOST_ARRAYS]
    except Exception:
        return []
    width = max((len(name) for name, _ in arrays), default=0)
    lines = [f"{name:<{width}}  {_shape(array)} {_dtype(array)}" for name, array in arrays]
    try:
        is_small = all(_size(array) <= _MOST_ITEMS for _, array in arrays)
        mismatch = _describe_mismatch(failed, names) if is_small and failed else None
    except Exception:
        mismatch = None
    return [*lines, mismatch] if mismatch else lines


class _Source(executing.Source):
    """Lets `executing` parse a notebook's cell, by putting `pass` in place of each magic."""

    def __init__(self, filename: str, lines: Sequence[str]) -> None:
        super().__init__(filename, lines)
        if self.tree is None:
            super().__init__(filename, [_MAGIC.sub(r"\1pass", line) for line in lines])


def _code_at(entry: TracebackType) -> tuple[list[ast.expr], ast.AST | None]:
    """Return the variables and attributes on the lines that raised, and the very node that did."""
    found = _Source.executing(entry)
    failed: Any = found.node
    if isinstance(failed, ast.Subscript) and isinstance(failed.ctx, ast.Store):
        # In `a[i] = b`, the mismatch is between the two sides of the whole assignment.
        failed = failed.parent  # type: ignore[attr-defined] # `executing` adds this.
    first = failed.lineno if failed else entry.tb_lineno
    last = failed.end_lineno if failed else entry.tb_lineno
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
        value = _look_up(node, names)
        if isinstance(value, torch.Tensor | np.ndarray):
            yield ast.unparse(node)[:_LONGEST_NAME], value


def _look_up(node: ast.expr, names: dict[str, Any]) -> Any:
    """Return the value of a variable or a stored attribute, or None. No property is run."""
    if isinstance(node, ast.Attribute):
        # An `nn.Module` keeps most of its attributes in these three dicts.
        own = getattr(_look_up(node.value, names), "__dict__", {})
        stores = [own, *(own.get(each, {}) for each in ("_parameters", "_buffers", "_modules"))]
        return next((store[node.attr] for store in stores if node.attr in store), None)
    return names.get(node.id) if isinstance(node, ast.Name) else None


def _describe_mismatch(failed: ast.AST, names: dict[str, Any]) -> str | None:
    """Return a sentence on the two sizes that made this operation fail, or None if none did."""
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
            # The operands of `a.matmul(b)` are those of `torch.matmul(a, b)`.
            is_method = not isinstance(_look_up(owner, names), type(np))
            one, other, *_ = [owner, *given] if is_method else given
            is_product = name in _PRODUCTS
        case _:
            return None
    left, right = (_shape(_evaluate(each, names)) for each in (one, other))
    for left_axis, right_axis, may_broadcast in _paired_axes(left, right, is_product=is_product):
        left_size, right_size = left[left_axis], right[right_axis]
        if left_size == right_size or (may_broadcast and 1 in (left_size, right_size)):
            continue
        first, second = (
            f"axis {len(shape) + axis} of {ast.unparse(node)[:_LONGEST_OPERAND]}, which is {shape}"
            for node, shape, axis in ((one, left, left_axis), (other, right, right_axis))
        )
        return f"The sizes {left_size} and {right_size} clash: {first}, and {second}."
    return None


def _paired_axes(left: Shape, right: Shape, *, is_product: bool) -> Iterator[tuple[int, int, bool]]:
    """Yield each pair of axes whose sizes must agree, and whether a size of 1 may broadcast there.

    The axes are negative, since shapes are lined up from the end.
    """
    if is_product:
        # The inner sizes must be equal. Only the batch axes, before the last two, broadcast.
        yield -1, (-2 if len(right) > 1 else -1), False
    first = 3 if is_product else 1
    for axis in range(first, min(len(left), len(right)) + 1):
        yield -axis, -axis, True


def _evaluate(node: ast.expr, names: dict[str, Any]) -> Any:
    """Evaluate an expression again. Raises `ValueError` if that could have side effects."""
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
    return str(array.dtype).removeprefix("torch.")[:_LONGEST_DTYPE]
