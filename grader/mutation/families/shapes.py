"""Edits of an array's shape or type."""

import ast
import re
from collections.abc import Iterator
from math import prod

from grader.mutation.scope import ARRAYS, Scope, called, is_method, number, operands
from grader.mutation.source import Edit

_PRODUCTS = ("dot", "matmul", "mm", "bmm")
_SEPARATE_SIZES = ("rand", "randn")  # In NumPy, these take each size as a separate argument.
_TAKING_SIZES = (
    "zeros",
    "ones",
    "empty",
    "random",
    "random_sample",
    "reshape",
    "view",
    *_SEPARATE_SIZES,
)


def transpose(scope: Scope) -> Iterator[Edit]:
    """Transpose an array: `w` -> `w.T`, or `w.swapaxes(-2, -1)` if it has more than two axes."""
    for node in scope.values(*ARRAYS):
        is_transposed = "T" in (getattr(node, "attr", ""), getattr(scope.parent[node], "attr", ""))
        if is_transposed and scope.facts:
            continue  # A person would drop the `.T` instead, which `calls.unwrap` proposes.
        held = scope.held(node)
        cost = 0 if _is_multiplied(scope, node) else 5
        if isinstance(scope.parent[node], ast.Assign):
            cost -= 2
        if held is None or len(held.shape) == 2:
            yield scope.rewrite(node, "{0}.T", node, cost=cost)
        elif len(held.shape) > 2:
            for axes in ("-2, -1", "-3, -2"):
                yield scope.rewrite(node, f"{{0}}.swapaxes({axes})", node, cost=cost + 1)


def reshape(scope: Scope) -> Iterator[Edit]:
    """Reshape, reduce or flatten an array, or add or drop an axis of size 1.

    `dx` -> `dx.reshape(x.shape)`, `db` -> `db.sum(0)`, and `m` -> `m[..., None]`.
    """
    for node in scope.values(*ARRAYS):
        held, parent = scope.held(node), scope.parent[node]
        if held is None or not held.shape:
            continue
        if _is_result(scope, node):
            cost = 2 if isinstance(node, ast.Name) else 0
            for term, other in scope.available_terms(node, *ARRAYS):
                if other and other != held and prod(other.shape) == prod(held.shape):
                    yield scope.rewrite(node, "{0}.reshape({1}.shape)", node, term, cost=cost)
            for template in ("{0}.sum(0)", "{0}.sum()", "{0}.mean()", "{0}.sum(-1)"):
                yield scope.rewrite(node, template, node, cost=cost + 2)
        if len(held.shape) > 2 and (
            _is_multiplied(scope, node) or isinstance(parent, ast.Attribute)
        ):
            yield scope.rewrite(node, "{0}.reshape(len({0}), -1)", node, cost=1)
        if isinstance(parent, ast.BinOp | ast.AugAssign | ast.Compare | ast.Assign):
            cost = 1 if len(held.shape) == 1 else 4
            yield scope.rewrite(node, "{0}[..., None]", node, cost=cost)
            yield scope.rewrite(node, "{0}[:, None, None]", node, cost=cost + 2)
            if len(held.shape) > 1:
                yield scope.rewrite(node, "{0}[:, None]", node, cost=cost + 2)
            if held.shape[-1] == 1:
                yield scope.rewrite(node, "{0}[..., 0]", node, cost=3)


def sizes(scope: Scope) -> Iterator[Edit]:
    """Replace sizes that hold only for some inputs: `np.zeros((N, D))` -> `np.zeros(x.shape)`.

    In a reshape, any one size may also become -1.
    """
    for call in scope.calls(*_TAKING_SIZES):
        is_reshape = called(call) in ("reshape", "view")
        given = operands(call)[1:] if is_reshape else call.args
        if not given:
            continue
        has_separate_sizes = called(call) in _SEPARATE_SIZES or (is_reshape and is_method(call))
        last = given[-1] if has_separate_sizes else given[0]
        span = scope.source.span(given[0])[0], scope.source.span(last)[1]
        for term, _ in scope.available_terms(call, *ARRAYS):
            if term in scope.arguments or not is_reshape or term in scope.unused:
                star = "*" if called(call) in _SEPARATE_SIZES else ""
                yield scope.put(span, f"{star}{term}.shape", cost=1)
        items = given[0].elts if isinstance(given[0], ast.Tuple | ast.List) else given
        if is_reshape and -1 not in map(number, items):
            yield from (scope.put(item, "-1") for item in items)
    for call in scope.each(ast.Call):
        for option in call.keywords:
            for term, _ in scope.available_terms(call, *ARRAYS) if option.arg == "size" else ():
                yield scope.put(option.value, f"{term}.shape", cost=1)


def rank(scope: Scope) -> Iterator[Edit]:
    """Make code that assumes a certain number of axes work for any number.

    `B, T, D = x.shape` -> `*B, T, D = x.shape`, and `x[:, :, 0]` -> `x[..., 0]`.
    """
    for node in scope.nodes:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=[ast.Name() as first, *rest])]) if rest:
                if scope.text(node.value).endswith((".shape", ".size()")):
                    last = [first, *rest][-2]
                    span = scope.source.span(first)[0], scope.source.span(last)[1]
                    yield scope.marking(scope.put(first, f"*{first.id}"), node)
                    yield scope.marking(scope.put(span, "*_", cost=1), node)
            case ast.Call(args=[ast.Constant(value=str(spec)) as first, *_]) if re.match(
                r"\s*\w.*->", spec
            ):
                # In an einsum's subscripts, `...` replaces the letter of the batch axis.
                lead = spec.strip()[0]
                yield scope.put(first, repr(re.sub(rf"(^|,|>)(\s*){lead}", r"\1\2...", spec)))
            case ast.Call() if called(node) in ("permute", "t") and is_method(node):
                yield scope.rewrite(node, "{0}.transpose(-2, -1)", operands(node)[0])
            case (
                ast.Subscript(value=ast.Attribute(attr="shape"), slice=axis)
                | ast.Call(func=ast.Attribute(attr="size"), args=[axis])
            ) if number(axis) is not None:
                yield from (scope.put(axis, each, cost=1) for each in ("-1", "-2"))
            case ast.Subscript(
                slice=ast.Tuple(elts=[ast.Slice(lower=None, upper=None), *_] as items)
            ):
                whole = [each for each in items if scope.text(each) == ":"]
                if items[: len(whole)] == whole:
                    span = scope.source.span(whole[0])[0], scope.source.span(whole[-1])[1]
                    yield scope.marking(scope.put(span, "...", cost=3), node)


def convert(scope: Scope) -> Iterator[Edit]:
    """Change a result's type: `x` -> `x.item()`, `x.astype(float)` or `x.to(y.dtype)`.

    This also replaces a dtype such as `np.float32` by `np.float64`.
    """
    for node in scope.values(*ARRAYS, "float"):
        held = scope.held(node)
        if held is None or not _is_result(scope, node) or isinstance(node, ast.Constant):
            continue
        cost = 2 if isinstance(node, ast.Name) else 0
        if held.kind in ARRAYS and prod(held.shape) == 1:
            yield scope.rewrite(node, "{0}.item()", node, cost=cost)
        if held.kind == "array" and held.dtype != "float64":
            yield scope.rewrite(node, "{0}.astype(float)", node, cost=cost)
        others = {
            other.dtype: term for term, other in scope.available_terms(node, "tensor") if other
        }
        for dtype, term in others.items() if held.kind == "tensor" else ():
            if dtype != held.dtype:
                yield scope.rewrite(node, "{0}.to({1}.dtype)", node, term, cost=cost + 1)
    for node in scope.each(ast.Attribute):
        if node.attr in ("float32", "float16", "int32", "int64"):
            yield scope.rewrite(node, "{0}.float64", node.value, cost=-1)


def _is_result(scope: Scope, node: ast.expr) -> bool:
    """Say whether a value is assigned or returned, either alone or in a tuple or a dict."""
    parent = scope.parent[node]
    parent = scope.parent[parent] if isinstance(parent, ast.Tuple | ast.Dict) else parent
    return isinstance(parent, ast.Assign | ast.AugAssign | ast.Return)


def _is_multiplied(scope: Scope, node: ast.expr) -> bool:
    """Say whether a value is an operand of a matrix product."""
    parent = scope.parent[node]
    is_receiver = isinstance(parent, ast.Attribute) and parent.attr in _PRODUCTS
    is_operand = isinstance(getattr(parent, "op", None), ast.MatMult)
    return is_receiver or is_operand or called(parent) in _PRODUCTS


def crop(scope: Scope) -> Iterator[Edit]:
    """Fix a slice that is empty when its border is 0: `x[k:-k]` -> `x[k:-k or None]`."""
    for node in scope.each(ast.Slice):
        if node.upper and scope.text(node.upper).startswith("-") and number(node.upper) is None:
            edit = scope.rewrite(node.upper, "{0} or None", node.upper)
            yield scope.marking(edit, node)._replace(slip="crop", cost=-1)
